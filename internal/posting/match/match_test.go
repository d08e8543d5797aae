package match

import (
	"strings"
	"testing"
)

func TestExperiences(t *testing.T) {
	for profile, want := range map[string]string{
		"Ran Kafka\r\nWrote Go\r\n":                    "Ran Kafka | Wrote Go",
		"Ran Kafka\nWrote Go\n\n\n":                    "Ran Kafka | Wrote Go",
		"Ran Kafka for\nthree years.\n\nWrote Go.":     "Ran Kafka for three years. | Wrote Go.",
		"Ran Kafka.\nWrote Go.\n\nTaught piano.":       "Ran Kafka. Wrote Go. | Taught piano.",
		"- Ran Kafka\n  at night\n- Wrote Go\n":        "Ran Kafka at night | Wrote Go",
		"At Tidewater\n- Ran Kafka\n- Wrote Go\n\n피아노": "At Tidewater | Ran Kafka | Wrote Go | 피아노",
		"Ran Kafka\n-----\nWrote Go":                   "Ran Kafka | Wrote Go",
		" \n":                                          "",
	} {
		if got := strings.Join(Experiences(profile), " | "); got != want {
			t.Errorf("%q: got %q, want %q", profile, got, want)
		}
	}
}

func TestPair(t *testing.T) {
	for _, c := range []struct {
		requirement, experience string
		met                     bool
	}{
		{"Experience with Kubernetes", "Moved forty services to k8s", true},
		{"Kotlin 서버 개발 경력 3년 이상", "코틀린으로 주문 서버를 4년간 개발했습니다", true},
		{"대용량 트래픽 처리 경험", "대용량 트래픽을 처리하는 게이트웨이를 운영", true},
		{"Mentoring junior developers", "Mentored three junior colleagues", true},
		{"3+ years of Go", "Wrote Go for two years", false},
		{"3+ years of Go", "Wrote Go for 6 months", false},
		{"Go 경력 3년 이상", "Go 개발 18개월", false},
		{"3+ years of Go", "Wrote Go for 2 years. Taught piano for 10 years.", false},
		{"3+ years of Go", "Wrote Go for 3 years and 6 months", true},
		{"3+ years of Go", "Wrote Go from 2019년 to now", true},
		{"Experience with Go", "I go sailing", false},
		{"Experience with Java", "Wrote JavaScript", false},
		{"Experience running Kafka", "Experience running a bakery", false},
		{"Experience with Kafka", "Ran Redis, but have never used Kafka", false},
		{"Kafka 운영 경험", "Kafka 운영 경험은 없습니다", false},
		{"3 years of Go", "Java for six years, Go for two months", false},
		{"3 years of Go", "Java for six years and Go for two months", false},
		{"3 years of Java", "Java for six years, Go for two months", true},
		{"3 years of Go", "Six years of Java and two months of Go", false},
		{"3 years of Go", "Six years of Java, and some Go", false},
		{"3 years of Go", "Java for six years before moving to Go", false},
		{"3 years of Go", "Six years of Java, Kotlin and Go", true},
		{"3 years of Go", "Wrote the service in Go and ran it for four years", true},
		{"3 years of Go", "Go (2019-2023)", true},
		{"3 years of Go", "Go for a year", false},
		{"3 years of accounting", "Sales for six years, accounting for two months", false},
		{"Go 경력 3년 이상", "Java 6년 Go 2개월", false},
		{"Go 경력 3년 이상", "자바로 6년간 개발했고 Go는 두 달 써 봤습니다", false},
		{"Go 경력 3년 이상", "Java와 Go로 5년간 서버를 개발했습니다", true},
		{"Go 경력3년↑", "Go 개발 2년", false},
		{"경력 3년이상", "서버를 5년 개발했습니다", true},
		{"경력 3년이상", "서버를 2년 개발했습니다", false},
		{"Go 경력 18개월 이상", "Go 1년 6개월", true},
		{"Experience with Kafka", "No experience with Redis, Kafka or Go", false},
		{"Experience with Kafka", "I am not familiar with Kafka", false},
		{"Experience with Kafka", "Kafka: no experience", false},
		{"Experience with Kafka", "As for Kafka, I have never used it", false},
		{"Experience with Kafka", "Ran Kafka, and never lost a message", true},
		{"Kafka 운영 경험", "Kafka는 운영해 보지 않았습니다", false},
		{"Kafka 운영 경험", "Kafka는 안 써봤어요", false},
		{"Kafka 운영 경험", "Kafka, Redis 사용 경험이 전혀 없음", false},
		{"Kafka 운영 경험", "Kafka는 다뤄본 적이 없고 Redis만 운영했습니다", false},
		{"Redis 운영 경험", "Kafka는 다뤄본 적이 없고 Redis만 운영했습니다", true},
		{"Kafka 운영 경험", "Kafka를 장애 없이 운영했습니다", true},
		{"Strong communication skills", "Strong welding skills", false},
	} {
		if met := Pair([]string{c.requirement}, []string{"Taught piano", c.experience})[0] == 1; met != c.met {
			t.Errorf("%q meets %q: got %v", c.experience, c.requirement, met)
		}
	}
}

func TestALongExperienceIsClipped(t *testing.T) {
	s := NewStrategy([]string{"Go"}, []string{strings.Repeat("가", 1001)}, []int{0}, false)
	if got := s.Matches[0].Experience; got != strings.Repeat("가", 1000)+"…" {
		t.Errorf("got %d bytes", len(got))
	}
}
