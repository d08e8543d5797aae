package dashboard

import (
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// phrasesInUse returns what the templates translate, and each string in the code that starts as a sentence does.
func phrasesInUse(t *testing.T) map[string]bool {
	inTemplate := regexp.MustCompile(`[{(](?:t|count [^"]+"[^"]+") "([^"]+)"`)
	inCode := regexp.MustCompile(`^([A-Z][a-z]*|OK|URLs|\{0\})( |$)`)
	phrases := map[string]bool{}
	code, _ := filepath.Glob("*.go")
	pages, _ := filepath.Glob("templates/*")
	for _, file := range slices.Concat(code, pages) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(file) == ".html" {
			for _, match := range inTemplate.FindAllSubmatch(text, -1) {
				phrases[string(match[1])] = true
			}
		} else if !strings.HasSuffix(file, "_test.go") {
			var words scanner.Scanner
			words.Init(token.NewFileSet().AddFile(file, -1, len(text)), text, nil, 0)
			for _, kind, word := words.Scan(); kind != token.EOF; _, kind, word = words.Scan() {
				if phrase, _ := strconv.Unquote(word); kind == token.STRING && inCode.MatchString(phrase) {
					phrases[phrase] = true
				}
			}
		}
	}
	return phrases
}

func TestEveryPhraseHasItsKorean(t *testing.T) {
	used, slots := phrasesInUse(t), regexp.MustCompile(`\{\d\}`)
	slotsOf := func(text string) []string { return slices.Sorted(slices.Values(slots.FindAllString(text, -1))) }
	for phrase := range used {
		translated, ok := koreanPhrases()[phrase]
		if singular := used[phrase+"s"] && strings.HasPrefix(phrase, "{0}"); !ok && !singular {
			t.Errorf("the korean folder lacks %q", phrase)
		} else if ok && !slices.Equal(slotsOf(phrase), slotsOf(translated)) {
			t.Errorf("%q has other values than %q", translated, phrase)
		}
	}
	for phrase := range koreanPhrases() {
		if !used[phrase] {
			t.Errorf("the korean folder has %q, which nothing says", phrase)
		}
	}
}

func TestRelativeTimes(t *testing.T) {
	for distance, want := range map[time.Duration][2]string{
		-5 * time.Second: {"Just now", "방금"}, 25 * time.Second: {"In a moment", "곧"}, -70 * time.Second: {"1 minute ago", "1분 전"},
		3590 * time.Second: {"In 1 hour", "1시간 후"}, -30 * time.Hour: {"30 hours ago", "30시간 전"}, -47 * time.Hour: {"2 days ago", "2일 전"},
	} {
		at := time.Now().Add(distance)
		if got := [2]string{locale{english, time.UTC}.relative(at), locale{korean, time.UTC}.relative(at)}; got != want {
			t.Errorf("%s: got %q, want %q", distance, got, want)
		}
	}
}
