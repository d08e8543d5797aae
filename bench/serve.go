package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const token = "the-bench-is-its-only-user"

// server is a running `sujip serve`.
type server struct {
	cmd    *exec.Cmd
	origin string
}

// serve returns once the project's server is ready. The caller stops it.
func (p *project) serve(ctx context.Context) (*server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	if err := errors.Join(free.Close(), p.configure("server: {listen: %q, token: %s}", address, token)); err != nil {
		return nil, err
	}
	s := &server{cmd: exec.CommandContext(ctx, p.binary, "serve", "-c", p.config()), origin: "http://" + address}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	err = await(ctx, "`sujip serve` to be ready", func() bool {
		_, err := s.ask(ctx, http.MethodGet, "/readyz")
		return err == nil
	})
	if err != nil {
		s.stop()
	}
	return s, err
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(os.Interrupt) // it fails only if the process has ended
	_ = s.cmd.Wait()
}

func await(ctx context.Context, what string, done func() bool) error {
	for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil || time.Since(began) > 2*time.Minute {
			return fmt.Errorf("waited in vain for %s", what)
		}
	}
	return nil
}

// ask returns the body of a reply, which must be a success.
func (s *server) ask(ctx context.Context, method, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.origin+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s answered %d: %.500s", path, response.StatusCode, body)
	}
	return body, err
}

// timeInTurn returns the median time that each server takes for its path.
func timeInTurn(ctx context.Context, servers []*server, paths []string) ([]cost, error) {
	began := time.Now()
	round := func() ([]cost, error) {
		costs := make([]cost, len(servers))
		for i, s := range servers {
			began := time.Now()
			body, err := s.ask(ctx, http.MethodGet, paths[i])
			if err != nil {
				return nil, err
			}
			costs[i] = cost{Elapsed: time.Since(began), MB: float64(len(body)) / 1e6}
		}
		return costs, nil
	}
	if _, err := round(); err != nil {
		return nil, err
	}
	const patience = 5 * time.Second
	return inTurn(int(min(max(patience/time.Since(began), 3), 101)), round)
}

// cpu returns the time that the process has used so far: fields 14 and 15 of proc_pid_stat(5), in hundredths of a second.
func (s *server) cpu() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, userErr := strconv.Atoi(fields[11])
	system, systemErr := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond, errors.Join(userErr, systemErr)
}

// numberAfter returns the number on the line that starts with a name.
func numberAfter(text []byte, name string) (number float64, err error) {
	_, rest, _ := strings.Cut(string(text), "\n"+name)
	if _, err := fmt.Sscan(rest, &number); err != nil {
		return 0, fmt.Errorf("no figure for %s: %w", name, err)
	}
	return number, nil
}
