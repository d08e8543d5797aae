package value

import (
	"strings"
	"testing"

	"sujip/internal/model"
)

func TestMyriads(t *testing.T) {
	reads(t, model.Int, Context{}, map[string]string{
		"1억3,000만": "130000000", "1.5억": "150000000", "3만 원": "30000", "십만": "100000", "１２，５００": "12500",
		"1억 2천만원": "120000000", "3천5백원": "3500", "1조 2,345억": "1234500000000", "일금 삼만오천원정": "35000", "만원": "10000",
		"3,500백만원": "3500000000", "조회수 3.4천회": "3400", "1万2000円": "12000", "10万+": "100000", "一万零五": "10005", "1.2万亿": "1200000000000",
		"만 19세": "19", "2개만": "2", "8조각": "8", "사원": "!no number",
		"3억 5천": "!template:", "一万五": "!template:",
	})
}

func TestSeparators(t *testing.T) {
	reads(t, model.Number, Context{}, map[string]string{
		"2 450": "2450", "2\u202f450": "2450", "2,450.00": "2450", "1.299,90": "1299.9", "1'234.50": "1234.5", "1,23,456.70": "123456.7",
		"1,2345,6789": "123456789", "2,450": "2450", "0.125": "0.125", "37.5665": "37.5665", "4,5": "4.5", ".5": "0.5",
		"١٢٣٫٥": "123.5", "1.5e-3": "0.0015", "12,34,5": "!regex:", "1.2.3": "!regex:",
	})
	reads(t, model.Number, Context{Locale: "de"}, map[string]string{"2.450": "2450", "2,450": "2.45", "2.5": "2.5"})
	reads(t, model.Number, Context{Locale: "en"}, map[string]string{"2.450": "2.45", "2,450": "2450", "1.299,90": "1299.9"})
	allRead(t, model.Number, Context{Locale: "de-CH"}, "2.45", "2.450")
}

func TestNumberAmongWords(t *testing.T) {
	reads(t, model.Number, Context{}, map[string]string{
		"조회 1,234": "1234", "(12)": "12", "12.5%": "12.5", "−3.2°C": "-3.2", "▼1,200": "-1200", "A-12": "12", "-0": "0", "4½": "4.5",
		"4.5/5": "4.5", "4,5 von 5 Sternen": "4.5", "1.2K views": "1200", "100MB": "100", "2 million 500 thousand": "2500000", "10~20": "10",
		"댓글 3 조회 10": "!regex:", "2025-09-03": "!regex:", "10:30": "!regex:", "1/2": "!regex:", "5m": "!regex:", "- 5": "!regex:",
		"△5": "!regex:", "10²": "!regex:", "5 mil": "!locale:", "공지": "!select:",
	})
	allRead(t, model.Number, Context{Locale: "es"}, "5000", "5 mil")
	allRead(t, model.Number, Context{Locale: "zh"}, "12000", "1.2w")
}

func TestTooLargeIsInvalid(t *testing.T) {
	reads(t, model.Int, Context{}, map[string]string{
		"9223372036854775807": "9223372036854775807", "-9223372036854775808": "-9223372036854775808",
		"9223372036854775808": "!type: number", "9,999,999조": "!type: number", "12.0": "12", "12.5": "!type: number",
	})
	allRead(t, model.Number, Context{}, "!type: text", strings.Repeat("9", maxWhole+1), "0."+strings.Repeat("1", maxFraction+1), "1e999999999999")
}

func TestPrice(t *testing.T) {
	reads(t, model.Price, Context{}, map[string]string{
		// Which amount.
		"100만당 1,010원": "1010", "Save 20% now $19.99": "19.99", "30% 19,900": "19900", "2 x 3,50 €": "3.5", "5 for $10": "10",
		"10,000원 (2,000원 할인)": "10000", "TOP 10 상품 5,000원": "5000", "3 원룸 50만원": "500000", "3만 원입니다": "30000",
		"50% off": "!no price", "가격문의 02-123-4567": "!no price",
		// Ranges.
		"연봉 3,000~4,000만원": "30000000", "3~5만원": "30000", "$50k-$70k": "50000", "8-12K": "8000", "from 10 to 20 EUR": "10",
		"8,000~1억": "!template:",
		// Spellings.
		"1.299,-": "1299", "CHF 12.–": "12", "$.99": "0.99", "-$5": "-5", "€1.2M": "1200000", "1,5 Mio. €": "1500000", "₹2.5 Lakh": "250000",
		"19€99": "19.99", "$ 19 99": "19.99", "$19⁹⁹": "19.99", "$1, 299.00": "1299", "$5, 100 in stock": "5",
		"99¢": "0.99", "99p": "0.99", "3元5角": "3.5", "5 dollars and 50 cents": "5.5", "$100 5 cents off": "100",
		// Free.
		"Free": "0", "전석 무료": "0", "Eintritt frei": "0", "12,000원 무료배송": "12000", "Free shipping": "!no price", "Freedom": "!no price",
	})
}

func TestCurrency(t *testing.T) {
	reads(t, model.Currency, Context{}, map[string]string{
		"3만 원": "KRW", "￦1,200": "KRW", "9,90 €": "EUR", "£5": "GBP", "$5": "USD", "¥100": "JPY", "100元": "CNY", "R$ 5": "BRL",
		"HK $5": "HKD", "HK $": "HKD", "120 NZ $": "NZD", "Price (HK $)": "HKD", "Size S $": "USD",
		"$5 CAD": "CAD", "5 $ CA": "CAD", "홍콩 달러": "HKD", "€5 (7 Canadian dollars)": "EUR", "TOP 10 for $5": "USD",
		"xof": "XOF", "Prices in EUR": "EUR", "5 kr": "!locale:", "12": "!value:", "all": "!value:", "Free": null,
	})
	for locale, want := range map[string]string{"en-AU": "AUD", "es-MX": "MXN", "ca": "USD"} {
		allRead(t, model.Currency, Context{Locale: locale}, want, "$5")
	}
	allRead(t, model.Currency, Context{Lang: "zh-CN"}, "CNY", "¥100")
	allRead(t, model.Currency, Context{Locale: "sv"}, "SEK", "5 kr")
}
