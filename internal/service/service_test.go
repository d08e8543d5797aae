package service

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"sujip/internal/config"
	"sujip/internal/testkit"
)

// privateTLS returns a server whose certificate nothing vouches for, and a config that trusts it.
func privateTLS(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *config.Network) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, &config.Network{CAFile: write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}
}

func write[T string | []byte](t *testing.T, content T) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v, want an error with %q and no secret", err, want)
	}
}

func clearAWS(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
}

func TestEveryClientTrustsTheCAFileAndNoStranger(t *testing.T) {
	server, trusting := privateTLS(t, func(http.ResponseWriter, *http.Request) {})
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	keyFile, redisPort := write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), strconv.Itoa(testkit.FreePort(t))
	if err := testkit.NewRedis(t, "hush").Do(t.Context(), "CONFIG", "SET", "tls-cert-file", trusting.CAFile, "tls-key-file", keyFile,
		"tls-auth-clients", "no", "tls-port", redisPort).Err(); err != nil {
		t.Fatal(err)
	}
	mailpit := testkit.NewMailpit(t, "--smtp-tls-cert", trusting.CAFile, "--smtp-tls-key", keyFile, "--smtp-require-tls")
	clearAWS(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hush")

	for name, use := range map[string]func(*config.Network) error{
		"HTTP": func(network *config.Network) error {
			client, _ := HTTP(network)
			reply, err := client.Get(server.URL)
			if err == nil {
				err = reply.Body.Close()
			}
			return err
		},
		"S3": func(network *config.Network) error {
			client, err := S3(server.URL, "here", network)
			if err == nil {
				_, err = client.BucketExists(t.Context(), "runs")
			}
			return err
		},
		"Redis": func(network *config.Network) error {
			client := Redis(config.Secret("rediss://:hush@127.0.0.1:"+redisPort), network)
			defer client.Close()
			return client.Ping(t.Context()).Err()
		},
		"SMTP": func(network *config.Network) error {
			_, err := SMTP(t.Context(), &config.Config{Network: *network, Mail: &config.Mail{URL: config.Secret("smtps://me:hush@" + mailpit.Address)}})
			return err
		},
	} {
		if err := use(trusting); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		wantError(t, use(&config.Network{}), "certificate")
	}
}

func TestARedisPasswordGoesInClearOnlyToAPrivateAddress(t *testing.T) {
	for address, private := range map[string]bool{"127.0.0.1:1": true, "[::1]:1": true, "10.1.2.3:1": true, "100.64.0.9:1": true, "[fd00::1]:1": true,
		"[::ffff:192.168.0.1]:1": true, "[fe80::1%eth0]:1": true, "203.0.113.9:1": false, "[2001:db8::1]:1": false, "[64:ff9b::cb00:7109]:1": false} {
		if err := refusePublic("tcp", address, nil); (err == nil) != private {
			t.Errorf("%s: %v", address, err)
		}
	}
	for address, guarded := range map[config.Secret]bool{"redis://:hush@db.example": true, "redis://me:hush@db.example/2?dial_timeout=1s": true,
		"redis://:hush@db.example?tls=false": false, "redis://db.example": false, "rediss://:hush@db.example": false, "unix://:hush@/run/redis.sock": false} {
		var dialer net.Dialer
		if _, err := redisOptions(address, &config.Network{}, &dialer); err != nil || (dialer.Control != nil) != guarded {
			t.Errorf("%s: guarded is %v, %v", address.Reveal(), dialer.Control != nil, err)
		}
	}
	for address, want := range map[config.Secret]string{"rediss://:hush@db.example?skip_verify=true": "`network.ca_file`",
		"redis://:hush@db.example?tls=true": "unknown option", "redis://:hush%zz@db.example": "not of the form"} {
		_, err := redisOptions(address, &config.Network{}, new(net.Dialer))
		wantError(t, err, want)
	}
}

func TestAProfileAssumesItsRole(t *testing.T) {
	var asked []string
	sts, network := privateTLS(t, func(w http.ResponseWriter, r *http.Request) {
		_, signer, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		signer, _, _ = strings.Cut(signer, "/")
		role, action := r.FormValue("RoleArn"), r.FormValue("Action")
		asked = append(asked, strings.Join(strings.Fields(signer+" "+r.FormValue("WebIdentityToken")+" "+role+" "+r.FormValue("ExternalId")), " "))
		key, secret := role+"-key", "hush"
		if role == "writer" {
			key, secret = testkit.S3Key, testkit.S3Secret
		}
		fmt.Fprintf(w, `<%[1]sResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId>
			<SecretAccessKey>%s</SecretAccessKey><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, key, secret)
	})
	s3 := testkit.NewS3(t)
	clearAWS(t)
	_, err := S3(s3.Endpoint, "", network)
	wantError(t, err, "set AWS_ACCESS_KEY_ID")
	_, err = S3(s3.Endpoint+"/runs", "", network)
	wantError(t, err, "a server alone")

	t.Setenv("AWS_ENDPOINT_URL_STS", sts.URL)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", write(t, "[me]\naws_access_key_id = my-key\naws_secret_access_key = hush\n"))
	t.Setenv("AWS_CONFIG_FILE", write(t, strings.ReplaceAll("\ufeff[profile me]; role_arn = writer; source_profile = me; "+
		"[profile staff]; role_arn = staff; source_profile = me; s3 =;   addressing_style = path; "+
		"[profile chained]; role_arn = writer; source_profile = staff; external_id = x1; "+
		"[profile pod]; role_arn = writer; web_identity_token_file = "+write(t, "pod-token\n")+"; "+
		"[profile loop]; role_arn = writer; source_profile = loop; [profile mfa]; role_arn = writer; source_profile = me; mfa_serial = 1; "+
		"[profile ec2]; role_arn = writer; credential_source = Ec2InstanceMetadata", "; ", "\r\n")))
	for profile, want := range map[string]string{"me": "my-key writer", "chained": "my-key staff, staff-key writer x1", "pod": "pod-token writer"} {
		t.Setenv("AWS_PROFILE", profile)
		asked = nil
		client, err := S3(s3.Endpoint, testkit.S3Region, network)
		if err == nil {
			_, err = client.PutObject(t.Context(), testkit.S3Bucket, profile, strings.NewReader("a"), 1, minio.PutObjectOptions{DisableContentSha256: true})
		}
		if got := strings.Join(asked, ", "); err != nil || got != want {
			t.Errorf("%s: asked %q, want %q: %v", profile, got, want, err)
		}
	}
	for profile, want := range map[string]string{"loop": "its own `source_profile`", "mfa": "`mfa_serial`", "ec2": "give it a `source_profile`", "typo": "check AWS_PROFILE"} {
		t.Setenv("AWS_PROFILE", profile)
		_, err := S3(s3.Endpoint, "", network)
		wantError(t, err, want)
	}
}
