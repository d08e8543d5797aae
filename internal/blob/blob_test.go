package blob

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

func put(t *testing.T, store Store, name string, size int) error {
	file, err := store.Create(t.Context(), name, "text/plain")
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(make([]byte, size)); err != nil {
		return err
	}
	return file.Commit()
}

func TestAFolderIsItsOwnersAlone(t *testing.T) {
	old := t.TempDir()
	if err := errors.Join(os.Chmod(old, 0o755), put(t, Folder{Dir: filepath.Join(old, "new")}, "a/b", 1)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]fs.FileMode{".": 0o755, "new": 0o700, "new/a": 0o700, "new/a/b": 0o600} {
		if file, err := os.Stat(filepath.Join(old, name)); err != nil || file.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v, want %v", name, file, err, want)
		}
	}
	if err := put(t, Folder{Dir: filepath.Join(old, "new")}, "../outside", 1); err == nil {
		t.Error("a file was written outside the folder")
	}
}

func TestTwoWritersOfOneFileDoNotMix(t *testing.T) {
	folder := Folder{Dir: t.TempDir(), Shared: true}
	begin := func(text string) Writer {
		file, err := folder.Create(t.Context(), "a/b.pdf", "")
		if err == nil {
			_, err = io.WriteString(file, text)
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(file.Discard)
		return file
	}
	first, second := begin("whole"), begin("whole")
	begin("wh")
	begin("").Discard()
	for _, file := range []Writer{first, second} {
		err := file.Commit()
		if text, _ := os.ReadFile(folder.path("a/b.pdf")); err != nil || string(text) != "whole" {
			t.Fatalf("got %q, %v", text, err)
		}
	}
	if files, err := folder.List(t.Context(), "a"); err != nil || len(files) != 1 {
		t.Errorf("drafts are left: %v, %v", files, err)
	}
}

func setKeys(t *testing.T, secret string) {
	t.Setenv("AWS_ACCESS_KEY_ID", testkit.S3Key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
}

func TestABucket(t *testing.T) {
	server := testkit.NewS3(t)
	open := func(bucketName string) *bucket {
		store, err := Open(Location{URL: "s3://" + bucketName, Endpoint: server.Endpoint, Region: testkit.S3Region, Key: "files"}, &config.Network{})
		if err != nil {
			t.Fatal(err)
		}
		return store.(*bucket)
	}
	fails := func(store Store, want string, refused bool) {
		t.Helper()
		if err := put(t, store, "a", 1); err == nil || !strings.Contains(err.Error(), want) || Refused(err) != refused {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	setKeys(t, testkit.S3Secret)
	b := open(testkit.S3Bucket)
	dropped, _ := b.Create(t.Context(), "dropped", "")
	if _, err := dropped.Write(make([]byte, partSize+1)); err != nil {
		t.Fatal(err)
	}
	dropped.Discard()
	if err := put(t, b, "kept", 2*partSize); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"dropped": false, "kept": true} {
		if got, err := b.Exists(t.Context(), name); got != want || err != nil {
			t.Errorf("%s exists: %v, %v", name, got, err)
		}
	}
	for upload := range b.s3.ListIncompleteUploads(t.Context(), testkit.S3Bucket, "", true) {
		t.Errorf("an upload was left open: %+v", upload)
	}

	fails(open("absent"), "create the bucket, or correct `files.url`", true)
	setKeys(t, "wrong")
	fails(open(testkit.S3Bucket), "check AWS_ACCESS_KEY_ID", true)
	server.Stop()
	b.silence = 50 * time.Millisecond
	fails(b, "check that the server is up", false)
}

func TestASilentServerIsLeftAndAnAbsentOneIsTriedAgain(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		if strings.HasSuffix(r.URL.Path, "/silent") {
			<-r.Context().Done()
		} else if calls.Add(1) == 1 || size != 100 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	setKeys(t, "secret")
	store, err := Open(Location{URL: "s3://runs", Endpoint: server.URL, Region: "here"}, &config.Network{})
	if err == nil {
		err = put(t, store, "again", 100)
	}
	if err != nil {
		t.Fatal(err)
	}
	store.(*bucket).silence = 50 * time.Millisecond
	if err := put(t, store, "silent", 100); err == nil || !strings.Contains(err.Error(), "no answer for 50ms") || Refused(err) {
		t.Errorf("got %v", err)
	}
}
