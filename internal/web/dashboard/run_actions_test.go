package dashboard

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASecondPressSoonAfterARunIsPartOfTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, started := presses{last: map[string]time.Time{}}, ""
		press := func(source string, err error) {
			_ = p.once(source, func() error { started += source; return err })
			time.Sleep(doubleClick / 4)
		}
		press("a", nil)
		press("a", nil)
		press("b", errors.New("refused"))
		press("b", nil)
		press("a", nil)
		if started != "abba" {
			t.Errorf("started %q", started)
		}
	})
}
