package content

import (
	"testing"
	"time"
)

// These pages are invented, in the shapes that Korean publishing systems give.
func TestKoreanPages(t *testing.T) {
	const (
		headline = "시립도서관, 열람실 운영 연장"
		story    = library + "<br><br>" + demand
		whole    = library + "\n\n" + demand
		frame    = `<div id="header"><h1><a href="/">바다일보</a></h1><span>2025.12.25 (목)</span><ul id="gnb"><li><a href="/p">정치</a><li><a href="/e">경제</a></ul></div>`
		end      = `<div id="footer">등록번호 바다 아00001 | 등록일 2011.04.01 | 발행인 편집국 | 청소년보호책임자 편집국</div>`
	)
	ranking := `<div><h3>많이 본 뉴스</h3><ol>` + numbered(10, `<li><a href="/n/#">항구 축제 #일째, 방문객 발길 이어져 상인들 웃음</a>`) + `</ol></div>`
	for name, c := range map[string]struct{ source, text, published string }{
		"a portal's article": {
			declaredArticle + frame + `<div><h2><span>` + headline + `</span></h2><div><em>입력</em><span>2025.09.03. 오후 2:05</span></div><div><em>수정</em><span>2025.09.04. 오전 9:00</span></div>` +
				`<article class="_article_content"><span><img src="/a.jpg"><em class="img_desc">열람실 전경. 시립도서관 제공</em></span><br>` + story + `</article></div>` + ranking,
			whole, "2025-09-03T05:05:00Z",
		},
		"a newsroom laid out in tables": {
			frame + `<table><tr><td><div class="tit"><b>` + headline + `</b></div><div>기사입력 :[ 2025-09-03 14:05 ]</div><div class="newsArticle">` + story +
				`<br><br>Copyright ⓒ 바다일보. 무단전재 및 재배포 금지</div><td>` + ranking + `</table>`,
			whole, "2025-09-03T05:05:00Z",
		},
		"a newsroom with adverts in the text": {
			declaredArticle + frame + `<h3>` + headline + `</h3><ul><li>사회부<li>승인 2025.09.03 14:05<li>댓글 0</ul><article itemprop="articleBody"><p>` + library + `</p><div><span>광고</span></div><p>` + demand +
				`</p><p>[관련기사] <a href="/n/1">도서관 주차장 공사, 다음 달 마무리된다</a></p></article><div>기사제보 및 보도자료는 편집국으로 보내 주세요</div>` + ranking,
			whole, "2025-09-03T05:05:00Z",
		},
		"a public notice": {
			frame + `<div id="contents"><h2>공지사항</h2><table class="bbs_view"><tr><th>제목<td>` + headline + `<tr><th>담당부서<td>문화과<th>등록일<td>2025-09-03<tr><td colspan="4">` + story + "<br><br>" + story +
				`</table><ul><li>이전글 <a href="/v/1">여름 독서 교실 참가자 모집 결과 안내</a><li>다음글 <a href="/v/3">추석 연휴 휴관 및 도서 반납 안내</a></ul><a href="/list">목록</a></div>`,
			whole + "\n\n" + whole, "2025-09-03",
		},
		"a community board": {
			frame + `<article><header><h2>` + headline + `</h2></header><section><span class="sound_only">작성일</span><strong>25-09-03 14:05</strong></section><section><div class="view_content">` + story +
				`</div></section></article><table><thead><tr><th>제목<th>날짜</thead>` + numbered(15, `<tr><td><a href="/v/#">주말에 갈 만한 바닷가 #곳을 추천합니다</a><td>09-01`) + `</table>`,
			whole, "2025-09-03T05:05:00Z",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := `<html lang="ko"><title>` + headline + ` - 바다일보</title>` + meta("og:site_name", "바다일보") + c.source + end
			got, err := Read(page(source), Hints{Zone: time.FixedZone("KST", 9*60*60)})
			if err != nil {
				t.Fatal(err)
			}
			if got.Title != headline || got.Text != c.text {
				t.Errorf("got the title %q and the text %q", got.Title, got.Text)
			}
			if got.Published == nil {
				t.Fatalf("got no date: %q", got.Doubt)
			}
			if *got.Published != c.published {
				t.Errorf("got the date %s, want %s", *got.Published, c.published)
			}
		})
	}
}
