package value

import (
	"testing"
	"time"

	"sujip/internal/model"
)

func TestSpellingsOfADay(t *testing.T) {
	allRead(t, model.Date, inSeoul(t, ""), "2025-09-03",
		"2025-09-03", "2025. 9. 3.", "2025.09.03(수)", "등록일 2025.09.03", "조회 12 2025.09.03", "20250903", "2025ㆍ09ㆍ03", "25.09.03(수)",
		"2025년 9월 3일", "25년 9월 3일", "이천이십오년 구월 삼일", "9월 3, 2025", "2025.09.03 (음력 7.12)",
		"2025年9月3日(水)", "令和7年9月3日", "2025年9/3", "二〇二五年九月三日", "民國114年9月3日", "2025年9月3号",
		"Sept 3rd, 2025", "3 rd September 2025", "the third of September in the year 2025", "03SEP25", "Sep 3 '25", "By May Lee, 3 Sep 2025",
		"Mittwoch, 3. September 2025", "am dritten September des Jahres 2025", "mer. 3 sept. 2025", "trois septembre de l'année 2025",
		"3 de septiembre de 2.025", "tres de septiembre del año 2025", "Mar 3-Sep-2025", "3 de setembro de 2025", "3 settembre 2025",
		"3 сентября 2025 г.", "3 września 2025", "3. září 2025", "2025. szeptember 3.", "3. syyskuuta 2025", "3 septembrie 2025",
		"3 Σεπτεμβρίου 2025", "3 EYLÜL 2025", "ngày 3 tháng 9 năm 2025", "3 กันยายน 2568", "٣ سبتمبر ٢٠٢٥", "3 सितंबर 2025",
		"2025-09-02T16:30:00Z", "Tue, 02 Sep 2025 12:30:00 EDT")
	allRead(t, model.Date, Context{}, "2025-05-27", "May twenty-seventh, 2025", "vingt-sept mai 2025", "veintisiete de mayo de 2025", "2025年5月廿七日")
}

func TestSpellingsOfAMoment(t *testing.T) {
	allRead(t, model.DateTime, inSeoul(t, ""), "2025-09-03T05:05:00Z",
		"2025년 9월 3일 오후 2:05", "2025.09.03 14:05 조회 123", "2025년 9월 3일 14시 5분", "2025年9月3日 下午2:05", "2025年9月3日の午後2時5分",
		"Sep 3, 2025 at 2:05 p.m.", "Sep 3 2025 2:05p", "3. September 2025, 14.05 Uhr", "3 septembre 2025 à 14h05", "2025:09:03 14:05:00",
		"20250903140500", "20250903T050500Z", "2025-09-03T05:05:00.999Z", "2025-09-03 14:05:00.123456+09", "03/Sep/2025:14:05:00 +0900",
		"1756875900", "1756875900123", "1756875900.5", "/Date(1756875900000)/")
	reads(t, model.DateTime, inSeoul(t, ""), map[string]string{
		"2025.09.03 오전 12:30": "2025-09-02T15:30:00Z", "2025.09.03 오후 12:30": "2025-09-03T03:30:00Z", "2025-09-03 24:00": "2025-09-03T15:00:00Z",
		"2025년 9월 3일 오후 2시 반": "2025-09-03T05:30:00Z", "2025-09-03": "2025-09-02T15:00:00Z", "Sep 3, 2025 5 min read": "2025-09-02T15:00:00Z",
		"2025-09-03 25:30": "!no such time", "Sep 3, 2025 at half past two": "!type: date", "Sep 3, 2025 at midnight": "!type: date",
	})
}

func TestZones(t *testing.T) {
	allRead(t, model.DateTime, Context{Zone: time.UTC}, "2025-09-03T05:05:00Z",
		"2025-09-03 05:05", "Wed, 3 Sep 2025 14:05:00 KST", "Wed, 03 Sep 25 01:05 EDT", "Sep 3, 2025 1:05 AM ET", "3 Sep 2025 07:05 MESZ",
		"Tue Sep  2 22:05:00 PDT 2025", "Wed Sep 03 15:05:00 +1000 2025", "Wed Sep 03 2025 14:05:00 GMT+0900 (한국 표준시)",
		"2025-09-03T00:05-05:00", "2025-09-03 10:35 UTC+5:30", "2025-09-03 14:05 Asia/Seoul", "Sep 2, 2025 10:05 pm Pacific Time", "北京时间2025年9月3日13:05")
	reads(t, model.DateTime, Context{}, map[string]string{
		"Jan 3, 2025 1:05 AM ET": "2025-01-03T06:05:00Z", "2025-01-03 12:00 CST": "2025-01-03T18:00:00Z",
		"2025-01-03 12:00 IST": "!timezone:", "2025-01-03 12:00 XYZ": "!timezone:", "2025-01-03T12:00:00+23:00": "!timezone:",
	})
	allRead(t, model.DateTime, Context{Zone: zone(t, "Asia/Shanghai")}, "2025-01-03T04:00:00Z", "2025-01-03 12:00 CST")
	allRead(t, model.DateTime, Context{Locale: "en-IN"}, "2025-01-03T06:30:00Z", "2025-01-03 12:00 IST")
	// Santiago skipped this midnight.
	allRead(t, model.DateTime, Context{Zone: zone(t, "America/Santiago")}, "2025-09-07T04:00:00Z", "2025-09-07")
}

func TestOrderOfNumbers(t *testing.T) {
	reads(t, model.Date, inSeoul(t, ""), map[string]string{
		"03/04/2025": "!locale:", "25.09.03": "!locale:", "250903": "!locale:", "08/12": "!locale:",
		"13/04/2025": "2025-04-13", "04/13/2025": "2025-04-13", "04/04/2025": "2025-04-04",
	})
	allRead(t, model.Date, Context{Locale: "en-US", Lang: "de"}, "2025-03-04", "03/04/2025", "3/4/25")
	allRead(t, model.Date, Context{Locale: "en-GB"}, "2025-04-03", "03/04/2025", "3/4/25")
	allRead(t, model.Date, Context{Lang: "de"}, "2025-04-03", "03.04.2025", "03.04.25")
	allRead(t, model.Date, Context{Lang: "ko"}, "2025-09-03", "25.09.03", "250903")
	// A Korean site on an English template.
	reads(t, model.Date, Context{Lang: "en"}, map[string]string{"25.09.03": "!locale:", "25.09.03(수)": "2025-09-03"})
}

func TestRangeGivesItsStart(t *testing.T) {
	allRead(t, model.Date, inSeoul(t, "de"), "2024-12-28",
		"2024.12.28 ~ 2025.01.03", "2024.12.28-01.03", "2024.12.28 ~ 오픈런", "December 28-30, 2024", "28-30 December 2024",
		"Dec 28 - Jan 3, 2025", "Dec 28-Jan 3, 2025", "28 Dec - 3 Jan 2025", "28.-30.12.2024", "du 28 au 30 décembre 2024")
	allRead(t, model.DateTime, inSeoul(t, ""), "2025-09-03T05:00:00Z", "2025.09.03 14:00 ~ 16:00", "Sep 3, 2025 2-4pm", "2025-09-03 14:00-16:00")
}

func TestDayWithoutAYear(t *testing.T) {
	c := inSeoul(t, "ko")
	reads(t, model.Date, c, map[string]string{
		"08/12": "2025-08-12", "09/10": "2025-09-10", "09/11": "2024-09-11", "Feb 29": "2024-02-29", "Sep 3 · 12 comments": "2025-09-03",
		"작년 3월 5일": "2024-03-05", "내년 3월 5일": "2026-03-05", "March 5 last year": "2024-03-05", "May 5 two thousand sixteen": "!no date",
	})
	c.Future = true
	reads(t, model.Date, c, map[string]string{
		"~ 11/14(토)": "2025-11-14", "09/10": "2025-09-10", "09/09": "2026-09-09", "2월 29일": "2028-02-29", "09/01 ~ 09/30": "2025-09-01",
		"12/28 ~ 01/03": "2025-12-28", "D-5": "2025-09-15", "D-Day": "2025-09-10", "내일마감": "2025-09-11", "오늘 18시 마감": "2025-09-10",
		"3일 남음": "2025-09-13", "마감 3일 전": "2025-09-13", "5 days left": "2025-09-15", "금요일 마감": "2025-09-12",
	})
	allRead(t, model.Date, Context{}, "!time of the fetch", "Sep 3", "어제")
}

func TestRelativePhrases(t *testing.T) {
	c := inSeoul(t, "en")
	allRead(t, model.Date, c, "2025-09-08", "2 days ago", "two days ago", "2d", "Monday", "2일 전", "이틀 전", "그저께", "2日前", "前天", "vor 2 Tagen",
		"il y a 2 jours", "hace 2 días", "há 2 dias", "2 giorni fa", "2 dagen geleden", "2 дня назад", "2 dni temu", "2 gün önce",
		"för 2 dagar sedan", "2 hari yang lalu", "2 ngày trước")
	reads(t, model.DateTime, c, map[string]string{
		"52분전": "2025-09-10T05:08:00Z", "1시간 30분 전": "2025-09-10T04:30:00Z", "an hour ago": "2025-09-10T05:00:00Z", "3h": "2025-09-10T03:00:00Z",
		"방금 전": "2025-09-10T06:00:00Z", "just now": "2025-09-10T06:00:00Z", "어제 오후 3:20": "2025-09-09T06:20:00Z", "last week": "2025-09-03T06:00:00Z",
		"오후 2:05": "2025-09-10T05:05:00Z", "23:00": "2025-09-09T14:00:00Z",
	})
	allRead(t, model.Date, c, "2025-09-09", "어제", "i går", "há um dia", "вчера")
	allRead(t, model.DateTime, inSeoul(t, "fr"), "2025-09-10T05:00:00Z", "14h")
	allRead(t, model.DateTime, inSeoul(t, ""), "!locale:", "14h")
	allRead(t, model.Date, Context{Now: time.Date(2025, 3, 31, 12, 0, 0, 0, time.UTC)}, "2025-02-28", "한 달 전")
	for text, want := range map[string]bool{"어제": true, "52분전": true, "D-5": false, "14:05": true, "Sep 3": false, "2025-09-03": false} {
		if got := Read(model.Date, text, c); !got.IsSet() || got.Relative != want {
			t.Errorf("%q = %+v, want Relative to be %v", text, got, want)
		}
	}
}

func TestWhatIsNoDate(t *testing.T) {
	c := inSeoul(t, "en")
	allRead(t, model.Date, c, "!no date", "2025", "Sep 2025", "2025년 9월", "Version 1.2.3", "Apply now", "오늘의 뉴스", "hier klicken",
		"next Friday", "30+ days ago", "1.5 hours ago", "twenty one days ago", "01012345678")
	allRead(t, model.Date, c, "!no such day", "2025.02.30", "2025-13-01", "Feb 29, 2025")
	allRead(t, model.Date, c, "!lunar", "음력 2025년 9월 3일", "2025년 9월 3일 (음력)", "农历2025年9月3日")
	allRead(t, model.Date, c, "!another day", "2 days after tomorrow", "3 days before 5 May 2025")
	allRead(t, model.Date, c, "!Unix time", "2025090314")
	allRead(t, model.DateTime, c, null, "0", "0000-00-00 00:00:00", "0001-01-01T00:00:00Z")
}
