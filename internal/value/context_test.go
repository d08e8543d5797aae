package value

import (
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

// together reads texts, parted by " | ", as one field's values on one page. It wants their values in the same form,
// with "!" and a piece of the reason for an invalid one.
func together(t *testing.T, typ model.Type, c Context, texts, want string) {
	t.Helper()
	wanted := strings.Split(want, " | ")
	for i, got := range ReadAll(typ, strings.Split(texts, " | "), c) {
		reason, invalid := strings.CutPrefix(wanted[i], "!")
		if invalid && (got.State != model.Invalid || !strings.Contains(got.Why, reason)) || !invalid && (!got.IsSet() || got.Text != wanted[i]) {
			t.Errorf("value %d of %q as %s (locale %q, lang %q) = %+v, want %q", i+1, texts, typ, c.Locale, c.Lang, got, wanted[i])
		}
	}
}

func TestOneSeparatorBeforeThreeDigits(t *testing.T) {
	reads(t, model.Number, Context{}, map[string]string{
		"0.125": "0.125", "1234.567": "1234.567", "4.125%": "4.125", "1,200%": "1200", "1,200": "1200", "1.085": "!locale:",
		"1.125M": "1125000", "1.234 million": "1234000", "1.200 Mio.": "!locale:", "1.200 - 1.500": "!locale:",
	})
	reads(t, model.Price, Context{}, map[string]string{
		"KWD 4.250": "4.25", "12.900 BHD": "12.9", "KD 1,250": "1250", "Rp 169.000": "169000", "12.500 ₫": "12500", "15.000원": "15000",
		"1.899,-": "1899", "1.299⁹⁹ €": "1299.99", "1.299 €": "!locale:", "$1.299": "!locale:", "100.000 - 150.000 ₫": "100000",
	})
	reads(t, model.Int, Context{Lang: "ko"}, map[string]string{"2.450": "2450", "2,450": "2450", "4.125%": "!type: number"})
	reads(t, model.Number, Context{Lang: "ko"}, map[string]string{"1.085": "1.085", "1,085": "1085", "9.123원": "9.123", "12.000원": "12000"})
	reads(t, model.Number, Context{Lang: "de"}, map[string]string{"1.299 €": "1299", "1,299 €": "1.299", "1.200 %": "1200", "1,200원": "1200"})
	reads(t, model.Price, Context{Lang: "es"}, map[string]string{"$1,299": "1299", "$1.299": "1299"})
	allRead(t, model.Number, Context{Lang: "en-US"}, "!locale:", "1.085")
	allRead(t, model.Number, Context{Lang: "de", Notation: Schema}, "1.085", "1.085")
	allRead(t, model.Number, Context{Locale: "de", Notation: JSON}, "1.085", "1.085")
	allRead(t, model.Price, Context{Locale: "de"}, "4250", "KWD 4.250")
	allRead(t, model.Number, Context{Lang: "en", DetectLang: func() string { return "ko" }}, "1.085", "1.085")

	together(t, model.Number, Context{}, "37.566 | 37.5665", "37.566 | 37.5665")
	together(t, model.Number, Context{Lang: "de"}, "37.566 | 37.5665", "37.566 | 37.5665")
	together(t, model.Number, Context{Locale: "de"}, "37.566 | 37.5665", "37566 | 37.5665")
	together(t, model.Number, Context{}, "1,250 kg | 0,5 kg", "1.25 | 0.5")
	together(t, model.Number, Context{}, "1.250 | 1.250.000", "1250 | 1250000")
	together(t, model.Number, Context{}, "1.250 | 2,5 | 3.5", "!locale: | 2.5 | 3.5")
	together(t, model.Price, Context{}, "1.299 € | $5.99 | 12,50 €", "1299 | 5.99 | 12.5")
}

func TestAnOrdinaryColumnIsReadOnce(t *testing.T) {
	for typ, texts := range map[model.Type][]string{
		model.Price: {"1,200원", "1,417,500원", "$1,200", "$19.99", "900"},
		model.Int:   {"1,200", "12"},
		model.Date:  {"25.09.03", "25.09.30", "09/03", "2025-09-03"},
	} {
		c := inSeoul(t, "")
		c.Lang, c.Column = "ko", &Column{}
		for _, text := range texts {
			Read(typ, text, c)
		}
		if c.Column.Settle() {
			t.Errorf("%q would be read again", texts)
		}
	}
}

func TestASpaceBetweenTwoNumbers(t *testing.T) {
	reads(t, model.Price, Context{}, map[string]string{
		"$5 100 pack": "5", "£3 250 ml": "3", "€5 100-pack": "5", "$1 000": "1000", "$1 299.00": "1299", "5 100 kr": "5100", "R 1 299 each": "1299",
		"€ 1 299": "1299", "$5 100": "!locale:", "€ 1 299 inkl. MwSt": "!locale:",
	})
	allRead(t, model.Price, Context{Locale: "fr-CA"}, "5100", "$5 100 par mois")
}

func TestSigns(t *testing.T) {
	together(t, model.Price, Context{}, "($82.50) | $(1,730.00) | (12,00 €) | $310.00", "-82.5 | -1730 | -12 | 310")
	together(t, model.Price, Context{}, "($82.50) | ($12.00)", "!regex: | !regex:")
	together(t, model.Int, Context{}, "(1,234) | (12) | 0 | 5 reviews", "1234 | 12 | 0 | 5")
	together(t, model.Number, Context{}, "(1,234) | (4.5%) | 300- | 567", "-1234 | -4.5 | -300 | 567")
	together(t, model.Price, Context{}, "$64.25- | 64,25 €- | 12,- | ¥1,200- | Large ($12.00) | $5", "-64.25 | -64.25 | 12 | 1200 | 12 | 5")
	reads(t, model.Number, Context{}, map[string]string{
		"하락 1,200": "-1200", "1,200원 하락": "-1200", "1.5% 하락": "-1.5", "상승 300": "300", "↓ 3": "-3", "Down 3%": "-3", "하한가 49,000": "49000",
	})
}

func TestWordsForThousandsGoByLanguage(t *testing.T) {
	for lang, cases := range map[string]map[string]string{
		"":      {"47 тис.": "47000", "8 mi": "8", "3 t": "3", "2 M": "2000000"},
		"en":    {"8 mi": "8", "5 mil": "!locale:", "2B": "2000000000"},
		"pt-BR": {"8 mi de visualizações": "8000000", "1,5 mil": "1500", "2 bi": "2000000000"},
		"es":    {"3 mil M": "3000000000"},
		"tr":    {"12 B": "12000", "3 Mr": "3000000000"},
		"id":    {"2 M": "2000000000", "2 jt": "2000000"},
		"sv":    {"4 tn": "4000"},
		"cs":    {"1,2 mil.": "1200000"},
		"vi":    {"15 N": "15000", "2 Tr": "2000000"},
	} {
		reads(t, model.Int, Context{Lang: lang}, cases)
	}
}

func TestThePriceIsTheOneToPay(t *testing.T) {
	allRead(t, model.Price, Context{}, "60", "Was $120 Now $60", "Save $20 now $60", "$60 (was $120)", "$20 off $60", "-$20 $60", "Was $120, now 60",
		"Regular price $120 Sale price $60", "Comp. Value $120 $60", "$120 → $60", "Reduced from $120 to $60", "$60.00 CR", "$60 Save $20", "$5 shipping $60", "$60 shipping $5", "Was $60",
		"Free shipping $60 List Price: $120", "UVP 120 € 60 €", "정가 120 판매가 60", "120원 할인가 60원", "20원 할인 60원", "60원 적립 5원", "$60 Sold out",
		"Now $60 , discount of 41% Savings Comp. Value $120", "$60 Shipping on request, was $120", "60원 할인 50% 정가 120원", "120원 할인 적용가 60원")
	allRead(t, model.Price, Context{}, "0", "Was $120 Now free")
	allRead(t, model.Price, Context{}, null, "Sold out", "SOLDOUT", "Not in stock", "품절 0원", "Sold out, back on 12 May")
	allRead(t, model.Currency, Context{}, "EUR", "Was $120, now 60 €")
	for text, want := range map[string]bool{"Was $120": true, "Save $20": true, "정가 5,000원": true, "$60": false, "Was $120 Now $60": false, "Was": false} {
		if Superseded(text) != want {
			t.Errorf("Superseded(%q) = %v", text, !want)
		}
	}
}

func TestStatesOfStock(t *testing.T) {
	allRead(t, model.Bool, Context{}, "false", "Not in stock", "No longer available", "Currently unavailable.", "This item is not in stock", "0 in stock",
		"Temporarily out of stock", "일시품절", "재고 없음", "Nicht auf Lager", "not checked")
	allRead(t, model.Bool, Context{}, "true", "In stock", "Only 3 left in stock", "재고 있음", "판매중")
	allRead(t, model.Bool, Context{}, "!regex:", "Back in stock soon", "Not sold out", "품절 임박", "In stock online, sold out in stores", "In stock, no returns")
}

func TestTheOrderOfDayAndMonth(t *testing.T) {
	together(t, model.Date, Context{Lang: "en"}, "03/04/2025 | 13/04/2025", "2025-04-03 | 2025-04-13")
	together(t, model.Date, Context{Lang: "en-US"}, "03/04/2025 | 13/04/2025", "2025-04-03 | 2025-04-13")
	together(t, model.Date, Context{Locale: "en-US"}, "03/04/2025 | 13/04/2025", "2025-03-04 | 2025-04-13")
	together(t, model.Date, Context{}, "03/04/25 | 04/13/25", "2025-03-04 | 2025-04-13")
	together(t, model.Date, Context{}, "03/04/2025 | 13/04/2025 | 04/13/2025", "!locale: | 2025-04-13 | 2025-04-13")
	together(t, model.Date, Context{}, "03/04/2025 | 13.04.2025", "!locale: | 2025-04-13")
	together(t, model.Date, Context{Lang: "en"}, "03/04/2025 | 04/04/2025", "!locale: | 2025-04-04")
	together(t, model.Date, Context{Lang: "ko"}, "03/04/2025", "!locale:")
	together(t, model.Date, Context{Lang: "ko"}, "25.09.03 | 25.02.30", "2025-09-03 | !no such day")
}

// withNoZone is a fetch on Tuesday 29 December 2026, at 16:00 UTC. In Seoul it is the 30th already.
func withNoZone(lang string) Context {
	return Context{Lang: lang, Now: time.Date(2026, 12, 29, 16, 0, 0, 0, time.UTC)}
}

func TestWithNoTimezone(t *testing.T) {
	allRead(t, model.Date, withNoZone("en"), "2025-09-03", "2025-09-03T08:00+09:00", "2025-09-03T08:00:00+09:00", "Sep 3, 2025 11:00 PM PDT", "Sep 3, 2025 11:00 PM", "20250903230000")
	reads(t, model.DateTime, withNoZone("en"), map[string]string{
		"Sep 3, 2025 2:05 PM": "!timezone:", "2025-09-03T14:05:00": "!timezone:", "20250903140500": "!timezone:", "yesterday 14:05": "!timezone:",
		"2025-09-03": "2025-09-03T00:00:00Z", "1756875900": "2025-09-03T05:05:00Z", "2 hours ago": "2026-12-29T14:00:00Z",
		"Sep 3, 2025 2:05 PM EDT": "2025-09-03T18:05:00Z", "2025년 9월 3일 오후 2:05": "2025-09-03T05:05:00Z",
	})
	reads(t, model.DateTime, withNoZone("ko"), map[string]string{
		"2025.09.03 14:05": "2025-09-03T05:05:00Z", "2025.09.03": "2025-09-03T00:00:00Z", "어제 23:00": "2026-12-29T14:00:00Z", "00:30": "2026-12-29T15:30:00Z",
	})
	allRead(t, model.DateTime, withNoZone("ja"), "2025-09-03T05:05:00Z", "2025年9月3日 14:05")
	reads(t, model.Date, withNoZone("ko"), map[string]string{"어제": "2026-12-28", "D-5": "2027-01-03", "12/30": "2026-12-30"})
	for text, want := range map[string]string{"Sep 3, 2025 2:05 PM": "timezone", "03/04/2025": "locale", "soon": ""} {
		if got := Needs(Read(model.DateTime, text, withNoZone("en"))); got != want {
			t.Errorf("%q needs %q, want %q", text, got, want)
		}
	}
}

func TestAMissingYearFollowsTheWording(t *testing.T) {
	reads(t, model.Date, withNoZone("ko"), map[string]string{
		"~ 12/31(목)": "2026-12-31", "12/31(수)": "2025-12-31", "1월 18일 월요일": "2027-01-18", "01.18 (월) 10:00": "2027-01-18", "Monday, Jan 18": "2027-01-18",
		"01/18 마감": "2027-01-18", "~12/09": "2026-12-09", "1월 18일까지": "2027-01-18", "Deadline: Jan 18": "2027-01-18", "Apply by Jan 18": "2027-01-18",
		"12/20 ~ 01/10": "2026-12-20", "01/18": "2026-01-18", "Posted by Jan Smith on Jan 18": "2026-01-18", "마감 3일 전": "2027-01-01", "until Friday": "2027-01-01",
	})
	c := withNoZone("ko")
	c.Past = true
	allRead(t, model.Date, c, "2026-01-18", "~ 01/18(월)")
	c.Past, c.Nearest = false, true
	reads(t, model.Date, c, map[string]string{"01/18": "2027-01-18", "12월 9일": "2026-12-09"})
}

func TestYearsOfOtherCalendars(t *testing.T) {
	allRead(t, model.Date, withNoZone("zh-TW"), "2023-04-19", "112年4月19日", "112/04/19")
	allRead(t, model.Date, withNoZone("th"), "2025-09-03", "3/9/2568", "3 ก.ย. 68", "2568-09-03T10:00:00+07:00")
	allRead(t, model.Date, withNoZone("ja"), "2025-09-03", "R7.9.3", "令和7年9月3日")
	allRead(t, model.Date, withNoZone("ko"), "2025-09-03", "단기 4358년 9월 3일")
	allRead(t, model.Date, withNoZone(""), "!another calendar", "112年4月19日", "7年9月3日", "2568-09-03", "1404/06/12")
}

func TestACountdownNamesOneDay(t *testing.T) {
	for text, want := range map[string]string{"D-5": "2025-09-14T15:00:00Z", "D-day": "2025-09-09T15:00:00Z", "5 days left": "2025-09-14T15:00:00Z", "내일마감": "2025-09-10T15:00:00Z"} {
		if got := Read(model.DateTime, text, inSeoul(t, "")); got != model.Of(want) {
			t.Errorf("%q = %+v, want %s and not relative", text, got, want)
		}
	}
}

func TestSpokenTimesAndMonthNames(t *testing.T) {
	reads(t, model.DateTime, Context{Zone: time.UTC, Now: withNoZone("").Now}, map[string]string{
		"3 septembre 2025 à 20 heures et 20 secondes": "2025-09-03T20:00:20Z", "3 septembre 2025 à 20 heures 5 minutes et 20 secondes": "2025-09-03T20:05:20Z",
		"3 septembre 2025 à 8 heures et demie": "2025-09-03T08:30:00Z", "2025. augusztus 3.": "2025-08-03T00:00:00Z",
	})
}
