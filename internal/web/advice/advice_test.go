package advice

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAMessageIsTranslatedClauseByClause(t *testing.T) {
	for english, korean := range map[string]string{
		"no items: selector `ul > li` matches nothing: try `sujip repair shop`; if the list may be empty, set `expect: {min_items: 0}`": "항목이 없습니다: " +
			"선택자 `ul > li`에 일치하는 것이 없습니다: `sujip repair shop` 명령을 실행해 보세요; 목록이 비어 있어도 된다면 `expect: {min_items: 0}`을 설정하세요",
		"after a redirect, the site sent nothing for 10s (tried 4 times)":               "리디렉션 뒤에 사이트가 10s 동안 아무것도 보내지 않았습니다(4번 시도)",
		"more items were due after 20, and the site gave a page that says \"no items\"": `20개 뒤에 항목이 더 있어야 하는데 사이트가 준 것은 "no items" 문구가 있는 페이지입니다`,
		`"try again: {1}; no items" cannot be read: no number in it`:                    `"try again: {1}; no items" 값을 읽을 수 없습니다: 숫자가 없습니다`,
		"`after_sql` failed: statement 2: relation \"mine\" does not exist":             "`after_sql`이 실패했습니다: 2번째 문: relation \"mine\" does not exist",
	} {
		if got := Korean(english); got != korean {
			t.Errorf("got %q, want %q", got, korean)
		}
	}
}

func TestTextThatIsNotOursStaysAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"x", "한", " ", ": ", "; ", `"`, `\`, "`", "(", ")", "\n", "{0}"})).Draw(t, "parts"), "")
		if got := Korean(text); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
