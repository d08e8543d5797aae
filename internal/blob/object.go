package blob

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is the least that S3 takes, and all that a file holds in memory. Its 10,000 parts make 52 GB.
	partSize = 5 << 20
	// abortTime is short because the process may have been told to stop.
	abortTime = time.Second / 2
)

// object is a file on its way to a bucket: in one request if it is small, else a part at a time. It needs no disk.
type object struct {
	ctx     context.Context
	bucket  *bucket
	name    string
	options minio.PutObjectOptions

	held   []byte
	upload string // the id of its multipart upload, once that has begun
	parts  []minio.CompletePart
}

func (o *object) checksum() string {
	sum := md5.Sum(o.held)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Write cuts parts of exactly one size, which some servers require.
func (o *object) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(o.held) == partSize {
			if err := o.sendPart(); err != nil {
				return len(data) - len(rest), err
			}
		}
		n := min(len(rest), partSize-len(o.held))
		o.held, rest = append(o.held, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (o *object) sendPart() error {
	b := o.bucket
	return b.request(o.ctx, o.name, o.held, func(ctx context.Context, body io.Reader) (err error) {
		if o.upload == "" {
			if o.upload, err = b.s3.NewMultipartUpload(ctx, b.name, b.key(o.name), o.options); err != nil {
				return err
			}
		}
		part, err := b.s3.PutObjectPart(ctx, b.name, b.key(o.name), o.upload, len(o.parts)+1, body, int64(len(o.held)),
			minio.PutObjectPartOptions{Md5Base64: o.checksum(), DisableContentSha256: true})
		if err == nil {
			o.held, o.parts = o.held[:0], append(o.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag})
		}
		return err
	})
}

func (o *object) Commit() error {
	b := o.bucket
	if o.upload == "" {
		return b.request(o.ctx, o.name, o.held, func(ctx context.Context, body io.Reader) error {
			_, err := b.s3.PutObject(ctx, b.name, b.key(o.name), body, int64(len(o.held)), o.checksum(), "", o.options)
			return err
		})
	}
	if err := o.sendPart(); err != nil {
		return err
	}
	// Amazon may take minutes to join the parts of a large file, so it gets time for each.
	patient := *b
	patient.silence += time.Duration(len(o.parts)) * time.Second / 10
	return patient.request(o.ctx, o.name, nil, func(ctx context.Context, _ io.Reader) error {
		_, err := b.s3.CompleteMultipartUpload(ctx, b.name, b.key(o.name), o.upload, o.parts, minio.PutObjectOptions{})
		if err == nil {
			o.upload = ""
		}
		return err
	})
}

func (o *object) Discard() {
	if o.upload == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(o.ctx), abortTime)
	defer cancel()
	_ = o.bucket.s3.AbortMultipartUpload(ctx, o.bucket.name, o.bucket.key(o.name), o.upload)
}
