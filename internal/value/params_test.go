package value

import "testing"

func TestDropParams(t *testing.T) {
	globs := []string{"page", "utm_*", "filter[sort]"}
	for link, want := range map[string]string{
		"/view.do;jsessionid=A1.node2?no=7&page=2&utm_source=x": "/view.do?no=7",
		"/a;JSESSIONID=1;v=2/b":                                 "/a;v=2/b",
		"/a?no=7;jsessionid=1":                                  "/a?no=7",
		"/a?PHPSESSID=9f#top":                                   "/a#top",
		"/a?b=%eC+1&&page&Page=2&a=한":                           "/a?b=%eC+1&&Page=2&a=한",
		"/a?filter%5Bsort%5D=new&filters=1":                     "/a?filters=1",
		"/a?next=page%3D2&homepage=1&":                          "/a?next=page%3D2&homepage=1&",
		"/a?":                                                   "/a?",
		"/a#/b?page=2":                                          "/a#/b?page=2",
	} {
		if got := DropParams(link, globs); got != want {
			t.Errorf("DropParams(%q) = %q, want %q", link, got, want)
		}
	}
}
