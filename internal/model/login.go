package model

import "errors"

// ErrChallenge is the Cause of the Fault of a page that is a bot challenge.
var ErrChallenge = errors.New("a bot challenge")

// ErrLoginWall is the Cause of the Fault of a page in whose place the site asked for a login.
var ErrLoginWall = errors.New("a login page")

// LoginTries is what is remembered of a password that has not been seen to work. The zero value is that of one
// which works, or was never sent. It is stored in the database or in Redis, and its times are Unix milliseconds.
type LoginTries struct {
	Count   int   // how often it was sent with no clear answer
	Refused bool  // the site said that it is wrong
	At      int64 // when it was last sent
	// Until is how long others wait for the process that is sending it now, or 0.
	Until int64
}
