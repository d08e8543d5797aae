package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"sujip/internal/app"
	"sujip/internal/config"
	"sujip/internal/posting"
)

// maxTextFile is more bytes than any text within the limit on characters has.
const maxTextFile = 16 * posting.MaxText

type postingCmd struct {
	URL       string `arg:"" optional:"" name:"url" help:"The posting's address. With --text it is only recorded."`
	File      string `placeholder:"PAGE" xor:"input" help:"A saved page that stands for the URL. No request is made."`
	Text      string `placeholder:"FILE" xor:"input" help:"A file of the posting's text; - is stdin."`
	Profile   string `placeholder:"FILE" help:"Your experience, one a line or paragraph, for the strategy."`
	Pick      *int   `placeholder:"N" help:"Which of several postings to take, from 1."`
	Workspace string `placeholder:"NAME" help:"The workspace to store it in."`
	DryRun    bool   `help:"Store nothing."`
	JSON      bool   `help:"Print the posting, the candidates or the error as JSON."`
}

func (*postingCmd) Help() string {
	return `Reads a job posting into fields, and stores it in the table job_postings. Registering it again updates its row.

Examples:

    sujip posting https://jobs.example/openings/7 --profile me.txt
    sujip posting --text pasted.txt --dry-run --json`
}

func (c *postingCmd) Run(ctx context.Context, e *env) error {
	result, err := c.register(ctx, e)
	problem, coded := errors.AsType[*posting.Error](err)
	switch {
	case coded && c.JSON:
		return errors.Join(errShort, printJSON(e.out, map[string]*posting.Error{"error": problem}))
	case coded && (problem.Code == posting.AccessDenied || problem.Code == posting.FetchFailed):
		return fmt.Errorf("%s: %w, with `sujip posting --text FILE`", problem.Code, problem)
	case coded:
		return fmt.Errorf("%s: %w", problem.Code, problem)
	case err != nil:
		return err
	case c.JSON:
		return printJSON(e.out, result)
	}
	return e.showPosting(result)
}

func (c *postingCmd) register(ctx context.Context, e *env) (*posting.Result, error) {
	a, err := e.loadOptional()
	if err != nil {
		return nil, err
	}
	request, err := c.request(a.Config)
	if err != nil {
		return nil, err
	}
	return a.RegisterPosting(ctx, request)
}

func (c *postingCmd) request(cfg *config.Config) (r posting.Request, err error) {
	r = posting.Request{URL: c.URL, Workspace: c.Workspace, DryRun: c.DryRun}
	if c.Profile == "-" && (c.Text == "-" || c.File == "-") {
		return r, app.Invalidf("stdin cannot be both the posting and the profile: put one of them in a file")
	}
	if c.Pick != nil {
		if r.Pick = *c.Pick; r.Pick < 1 {
			return r, app.Invalidf("--pick counts from 1")
		}
	}
	if c.File != "" {
		if r.Saved, err = readFile(c.File, cfg.Network.MaxBody); err != nil {
			return r, oversized(err, posting.FetchFailed, "the page is larger than `network.max_body`: raise that, or paste its text instead")
		}
	}
	if r.Text, err = readText("--text", c.Text); err != nil {
		return r, err
	}
	r.Profile, err = readText("--profile", c.Profile)
	return r, err
}

// readText returns the text of a flag's file, if the flag was given. An empty file is refused,
// or the URL would be fetched in place of the text, and the config's profile used in place of this one.
func readText(flag, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	raw, err := readFile(path, maxTextFile)
	if err != nil {
		return "", oversized(err, posting.InvalidArguments, fmt.Sprintf("%s %s: it has more than %d characters: shorten it", flag, path, posting.MaxText))
	}
	text, err := posting.DecodeText(raw)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("it is empty: put the text in it")
	}
	if err != nil {
		return "", &posting.Error{Code: posting.InvalidArguments, Message: fmt.Sprintf("%s %s: %v", flag, path, err)}
	}
	return text, nil
}

// oversized gives a code to readFile's one error that is not a wrong call.
func oversized(err error, code posting.Code, message string) error {
	if app.IsInvalid(err) {
		return err
	}
	return &posting.Error{Code: code, Message: message}
}

func (e *env) showPosting(result *posting.Result) error {
	p, warnings := result.Posting, result.Warnings
	var last string
	if p == nil {
		t := newTable(">#", "title")
		for i, candidate := range result.Candidates {
			t.add(strconv.Itoa(i+1), candidate.Title)
		}
		t.print(e.out)
		last = counted(len(result.Candidates), "posting") + ", and nothing was stored: choose one with --pick N."
	} else {
		printPosting(e.out, p)
		warnings, last = p.Warnings, "Nothing was stored."
		if p.ID != nil {
			last = fmt.Sprintf("Stored in job_postings with id %d.", *p.ID)
		}
	}
	if err := e.out.Flush(); err != nil {
		return err
	}
	for _, warning := range warnings {
		e.say("Warning: %s", warning)
	}
	e.say("%s", last)
	return nil
}

func printPosting(out io.Writer, p *posting.Posting) {
	line := func(format string, args ...any) { fmt.Fprintln(out, printable(fmt.Sprintf(format, args...))) }
	fact := func(label string, value *string) {
		if value != nil {
			line("%-12s%s", label, *value)
		}
	}
	section := func(heading, bullet string, items ...string) {
		if len(items) > 0 {
			line("\n%s", heading)
		}
		for _, item := range items {
			line("  %s%s", bullet, strings.ReplaceAll(item, "\n", "\n  "))
		}
	}
	line("%s", p.Title)
	fact("Company", p.Company)
	fact("Location", p.Location)
	fact("Employment", p.EmploymentType)
	fact("Salary", p.Salary)
	fact("Deadline", p.Deadline)
	fact("Notes", p.Notes)
	if p.Status == posting.Completed {
		fact("Status", new(string(p.Status)))
	}
	if len(p.Skills) > 0 {
		fact("Skills", new(strings.Join(p.Skills, ", ")))
	}
	fact("Read from", new(p.Method+", by "+p.StructuredBy))
	if p.CompanyIntro != nil {
		section("About the company", "", *p.CompanyIntro)
	}
	section("Responsibilities", "- ", p.Responsibilities...)
	section("Requirements", "- ", p.Requirements...)
	section("Preferred", "- ", p.Preferred...)
	section("Hiring process", "- ", p.HiringProcess...)
	section("Benefits", "- ", p.Benefits...)
	if len(p.Responsibilities)+len(p.Requirements) == 0 {
		section("Body", "", p.Body)
	}
	if s := p.Strategy; s != nil {
		section("Strategy", "", s.Summary)
		var matches []string
		for _, match := range s.Matches {
			matches = append(matches, match.Requirement+"\n    "+match.Experience)
		}
		section("Matches", "- ", matches...)
		section("Gaps", "- ", s.Gaps...)
	}
}
