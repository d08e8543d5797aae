// Command floor only fetches and unzips the benchmark's pages, one at a time from each host. No collector can cost less.
//
//	floor -paths /a,/b ORIGIN...
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

func main() {
	paths := flag.String("paths", "", "what to fetch from each origin, with commas between")
	flag.Parse()
	client := &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConns: flag.NArg()}}
	var hosts sync.WaitGroup
	for _, origin := range flag.Args() {
		hosts.Go(func() {
			unzipper := new(gzip.Reader)
			for path := range strings.SplitSeq(*paths, ",") {
				if err := fetch(client, origin+path, unzipper); err != nil {
					log.Fatalf("%s%s: %v", origin, path, err)
				}
			}
		})
	}
	hosts.Wait()
}

func fetch(client *http.Client, address string, unzipper *gzip.Reader) error {
	response, err := client.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the status is %d", response.StatusCode)
	}
	if err := unzipper.Reset(response.Body); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, unzipper)
	return err
}
