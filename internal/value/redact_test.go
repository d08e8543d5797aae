package value

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"문의: kim.a+b@mail.example.org로":                             "문의: [email]로",
		"kim [at] example [dot] org":                                "[email]",
		"담당 010-1234-5678, 02)123-4567":                             "담당 [phone], [phone]",
		"０１０－１２３４－５６７８ 입니다":                                         "[phone] 입니다",
		"01012345678 / 1588-1234":                                   "[phone] / [phone]",
		"+82 10 1234 5678 or (415) 555-0132":                        "[phone] or [phone]",
		"010·1234·5678, 홍길동@example.com":                            "[phone], [email]",
		"문의는kim@example.org로 010_1234_5678":                         "문의는[email]로 [phone]",
		"010-<b>2345</b>-6789 <i>kim</i>&#64;example.org":           "[phone]<b></b> <i>[email]</i>",
		"<td>010</td><td>1234</td><td>5678</td>":                    "<td>[phone]</td><td></td><td></td>",
		"<b>2025</b><i>02-123-4567</i> 010&nbsp;1234\u200b-5678":    "<b>2025</b><i>[phone]</i> [phone]",
		`<a href="tel:4155552671" title="kim@example.org">call</a>`: `<a href="tel:[phone]" title="[email]">call</a>`,
		"Tél. 01 23 45 67 89":                                       "Tél. [phone]",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRedactLeavesOtherNumbers(t *testing.T) {
	for _, text := range []string{
		"1,417,500원", "1 299 000 €", "2025-09-03 14:05:00", "2025.09.03 ~ 2025.10.01", "03.09.2025", "03-09-2025", "2025-09-03T14:05:00+09:00",
		"1756875900", "ISBN 9780306406157", "@sujip", "03/09/2025", "3 @ 1.50 each", "Hotel: 5 stars", "1990-2025",
	} {
		if got := Redact(text); got != text {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
}
