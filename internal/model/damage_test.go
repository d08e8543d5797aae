package model

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/korean"
)

func TestDamageTellsAWrongCharsetFromAccents(t *testing.T) {
	western := func(bytes string) string {
		text, _ := charmap.Windows1252.NewDecoder().String(bytes)
		return text
	}
	eucKR, _ := korean.EUCKR.NewEncoder().String("오늘의 시세")
	for text, garbled := range map[string]bool{
		western("오늘의 시세"): true, western(eucKR): true, western("Crème brûlée"): true, western("It’s here"): true, "\uFFFD\uFFFD늘": true,
		"오늘의 시세…": false, "« L’été à Besançon »": false, "Größe: 20 m², 5 °C": false, "ação · não": false, "Þórður": false, "¿Qué?": false,
	} {
		var tally TextTally
		if tally.Count(text); (tally.Garbled == 1) != garbled {
			t.Errorf("%q: got %+v", text, tally)
		}
	}
}

func FuzzDamage(f *testing.F) {
	f.Add("Ã©t\xffé 한")
	f.Fuzz(func(t *testing.T, text string) {
		if damaged, sound := Damage(text); damaged < 0 || sound < 0 || damaged+sound > min(len(text), damageSample) {
			t.Errorf("%q: %d damaged and %d sound", text, damaged, sound)
		}
	})
}
