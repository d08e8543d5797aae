package value

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"sujip/internal/model"
)

const rounds = 300

func grouped(n int64, separator string) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s%s%03d", grouped(n/1000, separator), separator, n%1000)
}

// inMyriads writes n with the units for 1, 10^4, 10^8 and 10^12.
func inMyriads(n int64, separator string, units ...string) string {
	text := ""
	for _, unit := range units {
		if n%10000 > 0 {
			text = grouped(n%10000, separator) + unit + text
		}
		n /= 10000
	}
	return text
}

func TestAmountsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range rounds {
		n, cents := 1+random.Int64N(1<<random.IntN(50)), random.IntN(100)
		want := strconv.FormatInt(n, 10)
		for _, typ := range []model.Type{model.Int, model.Price} {
			allRead(t, typ, Context{}, want, want, grouped(n, ",")+"원", "₩"+grouped(n, ","), "Rp "+grouped(n, "."), grouped(n, "\u00a0")+" ₽",
				inMyriads(n, ",", "", "만 ", "억 ", "조 ")+"원", inMyriads(n, "", "", "万", "億", "兆")+"円")
		}
		want = strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%02d", n, cents), "0"), ".")
		for _, style := range [][2]string{{",", "$%s.%02d"}, {".", "%s,%02d €"}, {" ", "%s,%02d zł"}, {"’", "CHF %s.%02d"}, {"", "%s.%02d"}} {
			for _, locale := range []string{"", "en", "de"} {
				allRead(t, model.Price, Context{Locale: locale}, want, fmt.Sprintf(style[1], grouped(n, style[0]), cents))
			}
		}
	}
}

func TestDatesRoundTrip(t *testing.T) {
	spellings := []struct{ locale, layout, words string }{
		{"", time.RFC3339, ""}, {"", time.RFC1123, ""}, {"", time.RFC1123Z, ""}, {"", time.RFC850, ""}, {"", time.UnixDate, ""},
		{"", time.RubyDate, ""}, {"", time.ANSIC, ""}, {"", "2006-01-02 15:04:05 -0700 MST", ""}, {"", "200601021504", ""},
		{"", "Monday, January 2, 2006 at 3:04 PM", ""}, {"", "2 Jan 2006, 3:04pm", ""},
		{"en-US", "1/2/2006 3:04 PM", ""}, {"en-GB", "02/01/06 15:04", ""}, {"de", "2.1.2006, 15.04 Uhr", ""}, {"ko", "06.01.02 15:04", ""},
		{"", "2006. 1. 2. PM 3:04", "AM 오전 PM 오후"}, {"", "2006년 1월 2일 PM 3시 4분", "AM 오전 PM 오후"},
		{"", "2006.01.02(Mon) 15:04", "Mon 월 Tue 화 Wed 수 Thu 목 Fri 금 Sat 토 Sun 일"},
		{"", "2006/01/02 Mon 15:04", "Mon 月 Tue 火 Wed 水 Thu 木 Fri 金 Sat 土 Sun 日"},
		{"", "2006年1月2日 15時04分", ""}, {"", "2006年01月02日 PM3:04", "AM 上午 PM 下午"},
		{"", "2. Jan 2006 um 15:04 Uhr", "Mar März May Mai Oct Okt. Dec Dezember"},
		{"", "Mon 2 Jan 2006 à 15h04", "Mon lun. Tue mar. Wed mer. Thu jeu. Fri ven. Sat sam. Sun dim. " +
			"Jan janv. Feb févr. Mar mars Apr avr. May mai Jun juin Jul juil. Aug août Sep sept. Dec déc."},
		{"", "2 de Jan de 2006, 15:04", "Jan enero Feb febrero Mar marzo Apr abr. May mayo Jun junio Jul julio Aug ago. Dec diciembre"},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, s := range spellings {
		c, translate := inSeoul(t, s.locale), strings.NewReplacer(strings.Fields(s.words)...)
		for range rounds {
			// From 1990, after Seoul's last summer time, to 2060.
			at := time.Date(1990, 1, 1, 0, random.IntN(70*365*24*60), 0, 0, c.Zone)
			text := translate.Replace(at.Format(s.layout))
			allRead(t, model.DateTime, c, at.UTC().Format(time.RFC3339), text)
			allRead(t, model.Date, c, at.Format(time.DateOnly), text)
		}
	}
}
