package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"sujip/internal/testkit"
)

func marketBoard(w http.ResponseWriter, r *http.Request) {
	if id := r.FormValue("wr_id"); id != "" {
		testkit.Body(fmt.Sprintf(`<h1>자전거 %s호</h1><b class="price">%[1]s만 원</b><div class="content">자전거 %[1]s호를 팝니다. 010-1234-5678</div>`, id))(w, r)
		return
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	var rows strings.Builder
	for id := 12 - 5*(page-1); id > max(0, 12-5*page); id-- {
		fmt.Fprintf(&rows, `<tr><td class="subject"><a href="board.php?bo_table=market&wr_id=%d&page=%d">자전거 %[1]d호</a><td class="date">2025.09.%02[1]d`, id, page)
	}
	testkit.Body(`<table class="board"><tbody>`+rows.String()+`</table>`)(w, r)
}

func TestTheMembersBoardRecipe(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), newClub(t, 10)
	site.Handle("/bbs/board.php", site.members(marketBoard))
	p.write("sujip.yaml", example(t, "members-board.yaml", "https://club.example", site.URL))
	contains(t, p.shell(strings.Join(recipe(t, "members-board"), "")), "자전거 12호")
	same(t, "rows with a price", p.sql("SELECT count(price) FROM club"), "12")
	exported := fileText(t, p.dir, "club.csv")
	contains(t, exported, "120000")
	same(t, "a phone number is exported", strings.Contains(exported, "5678"), false)
	same(t, "logins for the trial, the run and its second session", site.passwords(), 3)
}
