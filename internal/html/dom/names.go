package dom

import (
	"iter"

	"golang.org/x/net/html"
)

// The parser copies an unclosed element's attributes into every later block.
// Reading only their start keeps the time linear in the size of the page.
const (
	mostAttributes   = 64
	longestAttribute = 512 // bytes
)

// Attributes yields the start of each of an element's first attributes.
// It is for judging what an element is, and not for values that are passed on.
func Attributes(n *html.Node) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for i := range n.Attr[:min(len(n.Attr), mostAttributes)] {
			if a := &n.Attr[i]; !yield(a.Key, a.Val[:min(len(a.Val), longestAttribute)]) {
				return
			}
		}
	}
}

// Word is one word of a class name or an id.
type Word struct {
	Text        string // as written
	First, Last bool   // it starts or ends the name
}

// Words yields the words of one name, such as "site-footer", "shareBox" or "reply_list2", that describe
// its element. It ends where the rest is about something else, as in "has-sidebar" and "category-social".
func Words(name string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		start := -1
		for i := 0; i <= len(name); i++ {
			var c byte
			if i < len(name) {
				c = name[i]
			}
			if start >= 0 && !isLower(c) && (!isUpper(c) || isLower(name[i-1])) {
				word := Word{Text: name[start:i], First: start == 0, Last: i == len(name)}
				generated := start > 0 && name[start-1] >= '0' && name[start-1] <= '9'
				if word.describesOther() || !generated && !yield(word) {
					return
				}
				start = -1
			}
			if start < 0 && (isLower(c) || isUpper(c)) {
				start = i
			}
		}
	}
}

// WordBuffer has room for the longest word that means anything.
type WordBuffer [24]byte

// Lower returns the word in lower case. It uses the buffer, so that comparing a word allocates nothing.
func (w Word) Lower(buffer *WordBuffer) []byte {
	lower := buffer[:copy(buffer[:], w.Text)]
	for i := range lower {
		lower[i] |= 'a' - 'A'
	}
	return lower
}

func (w Word) describesOther() bool {
	var buffer WordBuffer
	switch string(w.Lower(&buffer)) {
	case "has", "with", "no", "not", "is", "without":
		return true
	case "tag", "category":
		return w.First
	default:
		return false
	}
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
