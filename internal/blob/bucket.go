package blob

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"sujip/internal/config"
	"sujip/internal/service"
)

// MaxSilence is how long a request to S3, with all its tries, may go with no byte taken and no answer.
// A longer `network.read_timeout` raises it.
func MaxSilence(network *config.Network) time.Duration {
	return max(network.ReadTimeout, 10*time.Second)
}

// bucket is a Store in S3, or on a server that speaks its protocol.
type bucket struct {
	s3           minio.Core
	name, prefix string
	setting      string
	silence      time.Duration
}

func openBucket(at Location, network *config.Network) (Store, error) {
	client, err := service.S3(at.Endpoint, at.Region, network)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", at.Key, err)
	}
	_, rest, _ := strings.Cut(strings.TrimSpace(at.URL), "://")
	name, prefix, _ := strings.Cut(rest, "/")
	return &bucket{minio.Core{Client: client}, name, strings.Trim(prefix, "/"), at.Key, MaxSilence(network)}, nil
}

func (b *bucket) key(name string) string { return path.Join(b.prefix, name) }

func (b *bucket) URL(name string) string { return "s3://" + b.name + "/" + b.key(name) }

func (b *bucket) Create(ctx context.Context, name, contentType string) (Writer, error) {
	// A body that is signed in chunks is beyond several servers. Content-MD5 guards it instead.
	return &object{ctx: ctx, bucket: b, name: name, options: minio.PutObjectOptions{ContentType: contentType, DisableContentSha256: true}}, nil
}

func (b *bucket) Exists(ctx context.Context, name string) (bool, error) {
	err := b.request(ctx, name, nil, func(ctx context.Context, _ io.Reader) error {
		_, err := b.s3.StatObject(ctx, b.name, b.key(name), minio.StatObjectOptions{})
		return err
	})
	if Refused(err) {
		return false, nil
	}
	return err == nil, err
}

// request runs one call, and ends it when the server falls silent. A slow server that goes on reading is waited for.
func (b *bucket) request(ctx context.Context, name string, body []byte, call func(context.Context, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(b.silence, func() { cancel(fmt.Errorf("no answer for %s", b.silence)) })
	defer timer.Stop()
	err := call(ctx, watchedReader{bytes.NewReader(body), func() { timer.Reset(b.silence) }})
	if err == nil {
		return nil
	}
	reply := minio.ToErrorResponse(err)
	refused := reply.StatusCode != 0 && reply.StatusCode < 500 && reply.StatusCode != http.StatusRequestTimeout && reply.StatusCode != http.StatusTooManyRequests
	return &storeError{b.URL(name), cmp.Or(context.Cause(ctx), err), b.advice(err), refused, ""}
}

// watchedReader can seek, without which the library would not try a request again.
type watchedReader struct {
	io.ReadSeeker
	onRead func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.onRead()
	return r.ReadSeeker.Read(p)
}

func (b *bucket) advice(err error) string {
	switch code := minio.ToErrorResponse(err).Code; {
	case code == "NoSuchBucket":
		return "create the bucket, or correct `" + b.setting + ".url`"
	case slices.Contains([]string{"AccessDenied", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken"}, code), errors.As(err, new(credentials.ErrorResponse)):
		return "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, and that they may write to the bucket"
	case code == "AuthorizationHeaderMalformed" || code == "PermanentRedirect":
		return "set `" + b.setting + ".region` to the bucket's"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "name the server's authority in `network.ca_file`"
	}
	return "check that the server is up, and `" + b.setting + ".endpoint`"
}
