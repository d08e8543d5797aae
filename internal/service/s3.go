package service

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"

	"sujip/internal/config"
)

// s3Tries carries a request over a server that is away for a second or two.
const s3Tries = 7

// S3 returns a client for Amazon S3, or for a server that speaks its protocol. What is left empty comes
// from the usual AWS variables. Without a region, the server is asked for the bucket's.
func S3(endpoint, region string, network *config.Network) (*minio.Client, error) {
	endpoint = cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	server, err := url.Parse(endpoint)
	if err != nil || server.Scheme != "http" && server.Scheme != "https" || strings.Trim(server.Path, "/") != "" || server.User != nil {
		return nil, errors.New("`endpoint` must be a server alone, such as https://kr.object.ncloudstorage.com")
	}
	keys, err := awsKeys()
	if err != nil {
		return nil, err
	}
	client, err := HTTP(network)
	if err != nil {
		return nil, err
	}
	client.Transport.(*http.Transport).DisableCompression = true // an object is wanted as it is stored
	return minio.New(server.Host, &minio.Options{Creds: keys, Secure: server.Scheme == "https", Transport: client.Transport,
		MaxRetries: s3Tries, Region: cmp.Or(region, awsRegion())})
}

func awsRegion() string { return cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")) }
