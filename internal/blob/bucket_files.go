package blob

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

func (b *bucket) List(ctx context.Context, folder string) (files []File, err error) {
	prefix := strings.TrimPrefix(b.key(folder)+"/", "/")
	err = b.request(ctx, folder, nil, func(ctx context.Context, progress io.Reader) error {
		for object := range b.s3.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
			if object.Err != nil {
				return object.Err
			}
			_, _ = progress.Read(nil) // a long listing is no silence
			if !strings.HasSuffix(object.Key, "/") {
				files = append(files, File{path.Join(folder, path.Base(object.Key)), object.Size})
			}
		}
		return ctx.Err()
	})
	return files, doing("list", err)
}

func (b *bucket) Read(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if length > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	} else if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	d := &download{bucket: b, name: name}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	err := d.await(func() (err error) {
		d.body, _, _, err = b.s3.GetObject(d.ctx, b.name, b.key(name), options)
		return err
	})
	if err != nil {
		d.cancel(nil)
		return nil, err
	}
	return d, nil
}

// download is an object's body. It ends when the server falls silent, and not when its reader does.
type download struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	bucket *bucket
	name   string
	body   io.ReadCloser
}

func (d *download) await(call func() error) error {
	b := d.bucket
	timer := time.AfterFunc(b.silence, func() { d.cancel(fmt.Errorf("no answer for %s", b.silence)) })
	defer timer.Stop()
	err := call()
	if err == nil || err == io.EOF { //nolint:errorlint // a Reader gives io.EOF itself
		return err
	}
	cause := cmp.Or(context.Cause(d.ctx), err)
	if minio.ToErrorResponse(err).Code == "NoSuchKey" {
		cause = fs.ErrNotExist
	}
	return &storeError{url: b.URL(d.name), cause: cause, advice: b.advice(err), doing: "read"}
}

func (d *download) Read(p []byte) (n int, err error) {
	err = d.await(func() (err error) {
		n, err = d.body.Read(p)
		return err
	})
	return n, err
}

func (d *download) Close() error {
	defer d.cancel(nil)
	return d.body.Close()
}

func (b *bucket) Move(ctx context.Context, from, to string) error {
	err := b.request(ctx, to, nil, func(ctx context.Context, _ io.Reader) error {
		_, err := b.s3.Client.CopyObject(ctx, minio.CopyDestOptions{Bucket: b.name, Object: b.key(to)}, minio.CopySrcOptions{Bucket: b.name, Object: b.key(from)})
		return err
	})
	if err != nil {
		return err
	}
	return b.Remove(ctx, from)
}

func (b *bucket) Remove(ctx context.Context, name string) error {
	return doing("remove", b.request(ctx, name, nil, func(ctx context.Context, _ io.Reader) error {
		return b.s3.RemoveObject(ctx, b.name, b.key(name), minio.RemoveObjectOptions{})
	}))
}
