package collect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"sujip/internal/model"
)

const (
	// commandPage is how many of a command's lines are taken in together at most.
	commandPage = 200
	// stderrKept is how much of the end of a command's stderr goes into its fault.
	stderrKept = 1000
)

// commandFrontier reads the JSON Lines that a source's program prints.
type commandFrontier struct {
	*startURL
	lines  chan []byte
	err    error // why lines was closed; to be read only after that
	stop   context.CancelFunc
	number int    // of the last line taken
	bad    []byte // a line that was put off, so that the items before it are stored
}

func (p *commandFrontier) next(ctx context.Context, before int) (*listPage, error) {
	if p.lines == nil {
		p.begin(ctx, p.execute)
	}
	p.awaitSink(ctx)
	page := &listPage{address: p.from.URL, part: true, more: true}
	for len(page.items) < commandPage {
		line, open := p.bad, true
		if p.bad = nil; line == nil {
			if len(page.items) > 0 && len(p.lines) == 0 {
				break // what has come is stored while the program works on
			}
			line, open = <-p.lines
			p.number++
		}
		if !open {
			page.more = false
			return page, p.err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		item, err := p.reader.Object(line, nil, time.Now())
		switch {
		case err == nil:
			p.rules.renumber(item, 1, before+len(page.items)+1)
			page.items = append(page.items, item)
		case len(page.items) > 0:
			p.bad = line
			return page, nil
		default:
			return page, model.Faultf(model.Command, "line %d of the output, %q, is no JSON object: print one a line, and all else to stderr",
				p.number, model.Excerpt(string(line)))
		}
	}
	return page, nil
}

func (p *commandFrontier) again(bool) bool { return false }

// begin starts what produces the lines.
func (p *commandFrontier) begin(ctx context.Context, produce func(context.Context) error) {
	ctx, p.stop = context.WithCancel(ctx)
	p.lines = make(chan []byte, commandPage)
	go func() {
		defer close(p.lines)
		p.err = produce(ctx)
	}()
}

func (p *commandFrontier) close() {
	if p.lines == nil {
		return
	}
	p.stop()
	for range p.lines { // waits for the program to end
	}
}

func (p *commandFrontier) execute(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	name := p.source.Command[0]
	command := exec.CommandContext(ctx, name, p.source.Command[1:]...)
	output, input := io.Pipe()
	var stderr tail
	command.Dir, command.Stdout, command.Stderr = p.Config.Dir, input, &stderr
	// A child that the program left behind may hold its output open.
	command.WaitDelay = time.Second
	killWithChildren(command)
	if err := command.Start(); err != nil {
		return model.Faultf(model.Command, "`%s` cannot be started (%v): check `command`, and that the program is installed", name, err)
	}
	ended := make(chan error, 1)
	go func() {
		ended <- command.Wait()
		input.Close()
	}()
	err := p.scan(ctx, output)
	if err != nil {
		cancel()
		output.Close()
	}
	if exit := <-ended; exit != nil && err == nil {
		return model.Faultf(model.Command, "`%s` failed (%v)%s: run it by hand to see why", name, exit, stderr.quote())
	}
	return err
}

func (p *commandFrontier) scan(ctx context.Context, output io.Reader) error {
	limit := int(p.Config.Network.MaxBody)
	scanner := bufio.NewScanner(output)
	scanner.Buffer(nil, limit)
	for scanner.Scan() {
		select {
		case p.lines <- append([]byte{}, scanner.Bytes()...):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return model.Faultf(model.TooLarge, "a line of the output has over %d bytes: print one item a line, or raise `network.max_body`", limit)
	}
	return scanner.Err()
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(text []byte) (int, error) {
	t.kept = append(t.kept, text...)
	t.kept = t.kept[max(0, len(t.kept)-stderrKept):]
	return len(text), nil
}

func (t *tail) quote() string {
	text := strings.Join(strings.Fields(strings.ToValidUTF8(string(t.kept), "")), " ")
	if text == "" {
		return ""
	}
	return fmt.Sprintf(", saying %q", text)
}
