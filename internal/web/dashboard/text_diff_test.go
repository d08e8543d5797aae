package dashboard

import (
	"strings"
	"testing"
)

func TestTextDiff(t *testing.T) {
	long, edge := strings.Repeat("abcd ", 40), strings.Repeat("abcd ", diffContext/5)
	for _, c := range []struct{ before, after, want string }{
		{long + "1,200 " + long, long + "1,300 " + long, " … " + edge + "[-1,200][+1,300] " + edge[:diffContext-1] + " … "},
		{"마감은 9월 3일", "접수는 10월 3일", "[-마감은 9][+접수는 10]월 3일"},
		{"明日は晴れ", "明日は雨", "明日は[-晴れ][+雨]"},
		{"a", "a\nb", "a[+\nb]"},
	} {
		got := ""
		pieces, _ := textDiff(c.before, c.after)
		for _, piece := range pieces {
			switch {
			case piece.Removed:
				got += "[-" + piece.Text + "]"
			case piece.Added:
				got += "[+" + piece.Text + "]"
			default:
				got += piece.Text
			}
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
