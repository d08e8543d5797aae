package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func TestDemoNeedsNothing(t *testing.T) {
	t.Parallel()
	contains(t, newProject(t).sujip(0, "demo", "--once").out, "newsroom  ok", "prices    ok", "130000000")
}

func TestAListBecomesATypedTable(t *testing.T) {
	t.Parallel()
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	p.config("sources: [{name: shop, url: SITE/, FIELDS}]", "SITE", site.URL, "FIELDS", testkit.ShopFields)
	same(t, "first run", p.run(model.OK).Counts, model.Counts{New: 2})
	same(t, "second run", p.run(model.OK, "sh*").Counts, model.Counts{Unchanged: 2})
	same(t, "rows", p.sql("SELECT title, price, typeof(price) FROM shop"), "Good 1|100|integer\nGood 2|200|integer")
}

func TestEveryCommandHasAnExample(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, command := range strings.Fields(p.sujip(0, "__complete").out) {
		if !strings.HasPrefix(command, "-") {
			contains(t, p.sujip(0, command, "--help").out, "Example")
		}
	}
}

func TestEveryExampleLoads(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(filepath.Join("..", "examples", "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p := newProject(t)
		for _, variable := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllSubmatch(text, -1) {
			p.env = append(p.env, string(variable[1])+"="+standIn(string(variable[1])))
		}
		absolute, _ := filepath.Abs(path)
		same(t, path+" warns", p.sujip(0, "check", "--offline", "-c", absolute).err, "")
	}
}

// standIn returns a value for a variable that an example needs.
func standIn(name string) string {
	switch {
	case strings.Contains(name, "WEBHOOK"), name == "HEARTBEAT_URL":
		return "https://hooks.example/stand-in"
	case name == "TELEGRAM_TOKEN":
		return "123456:stand-in"
	case name == "REDIS_URL":
		return "redis://redis.example"
	case name == "DATABASE_URL":
		return "mysql://db.example/app"
	}
	return "stand-in-for-a-long-secret"
}

func TestAFullDiskLosesNoRow(t *testing.T) {
	t.Parallel()
	shell := testkit.Program(t, "sh")
	p, site := newProject(t), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	p.config("sources: [{name: shop, url: SITE/, mode: snapshot, FIELDS}]", "SITE", site.URL, "FIELDS", testkit.ShopFields)
	p.run(model.OK)

	// A limit on the size of files stands for the disk. Its signal is ignored, so that writes fail instead.
	site.Page("/", testkit.Shop(testkit.Span(3, 20_000)...))
	limited := exec.Command(shell, "-c", `trap '' XFSZ; ulimit -f 1000; exec "$0" run --json`, binary)
	limited.Dir = p.dir
	out, err := limited.Output()
	if err == nil {
		t.Error("exit status 0")
	}
	contains(t, string(out), `"status":"failed","reason":"database"`, "free some space")
	same(t, "rows", p.sql("SELECT sum(price) FROM shop"), "300")
	same(t, "the next run", p.run(model.OK).Removed, 2)
}
