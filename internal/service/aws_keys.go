package service

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// awsKeys takes only what the environment names. It never falls back on asking the machine's metadata service.
func awsKeys() (*credentials.Credentials, error) {
	switch {
	case os.Getenv("AWS_ACCESS_KEY_ID") != "" && os.Getenv("AWS_SECRET_ACCESS_KEY") != "":
		return credentials.NewEnvAWS(), nil
	case os.Getenv("AWS_PROFILE")+os.Getenv("AWS_SHARED_CREDENTIALS_FILE") != "":
		return profileKeys(cmp.Or(os.Getenv("AWS_PROFILE"), "default"), nil)
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" || inContainer():
		return credentials.NewIAM(""), nil
	}
	return nil, errors.New("there are no keys for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
}

func inContainer() bool {
	return os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")+os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != ""
}

// profileKeys follows a profile's `role_arn`, which the S3 library passes over. The chain is the profiles that led here.
func profileKeys(name string, chain []string) (*credentials.Credentials, error) {
	profile, err := readProfile(name)
	if err != nil {
		return nil, fmt.Errorf("read the AWS profile %q: %w", name, err)
	}
	// As in the AWS CLI, a source profile's own keys come before its role, so a profile may be its own source.
	if profile["role_arn"] == "" || len(chain) > 0 && profile["aws_access_key_id"] != "" {
		return credentials.NewFileAWSCredentials("", name), nil
	}
	region := cmp.Or(awsRegion(), profile["region"], "us-east-1")
	endpoint := "https://sts." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		endpoint += ".cn"
	}
	seconds, _ := strconv.Atoi(profile["duration_seconds"]) // zero leaves it to the server
	role := &assumedRole{STSAssumeRole: credentials.STSAssumeRole{
		STSEndpoint: cmp.Or(os.Getenv("AWS_ENDPOINT_URL_STS"), os.Getenv("AWS_ENDPOINT_URL"), endpoint),
		Options: credentials.STSAssumeRoleOptions{RoleARN: profile["role_arn"], RoleSessionName: cmp.Or(profile["role_session_name"], "sujip"),
			ExternalID: profile["external_id"], DurationSeconds: seconds, Location: region},
	}}
	switch {
	case slices.Contains(chain, name):
		err = fmt.Errorf("the AWS profile %q is its own `source_profile`, and has no keys: name a profile that has", name)
	case profile["mfa_serial"] != "":
		err = fmt.Errorf("the AWS profile %q has `mfa_serial`, and nobody is there to type a code: use a role without it", name)
	case profile["web_identity_token_file"] != "":
		return credentials.New(&credentials.STSWebIdentity{STSEndpoint: role.STSEndpoint, RoleARN: profile["role_arn"],
			GetWebIDTokenExpiry: func() (*credentials.WebIdentityToken, error) {
				token, err := os.ReadFile(profile["web_identity_token_file"])
				return &credentials.WebIdentityToken{Token: strings.TrimSpace(string(token))}, err
			}}), nil
	case profile["source_profile"] != "":
		role.source, err = profileKeys(profile["source_profile"], append(chain, name))
	case profile["credential_source"] == "EcsContainer" && inContainer():
		role.source = credentials.NewIAM("")
	default:
		err = fmt.Errorf("the AWS profile %q has `role_arn`, and no keys to assume it with: give it a `source_profile`", name)
	}
	return credentials.New(role), err
}

// readProfile returns a profile's settings. Those in the credentials file win over those in the config file.
func readProfile(name string) (map[string]string, error) {
	home, _ := os.UserHomeDir() // without one, only files that the variables name are found
	settings := map[string]string{}
	configFile := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config"))
	keysFile := cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(home, ".aws", "credentials"))
	for _, at := range [][2]string{{configFile, name}, {configFile, "profile " + name}, {keysFile, name}} {
		file, err := ini.LooseLoad(at[0])
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read as an INI file", at[0]) // the parser's error may quote a key
		}
		maps.Copy(settings, file.Section(at[1]).KeysHash())
	}
	if len(settings) == 0 {
		return nil, fmt.Errorf("it is in neither %s nor %s: check AWS_PROFILE", configFile, keysFile)
	}
	return settings, nil
}

// assumedRole asks its source for keys each time that the role's own run out, since those may run out too.
type assumedRole struct {
	credentials.STSAssumeRole
	source *credentials.Credentials
}

func (r *assumedRole) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	keys, err := r.source.GetWithContext(cc)
	if err == nil {
		r.Options.AccessKey, r.Options.SecretKey, r.Options.SessionToken = keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken
		keys, err = r.STSAssumeRole.RetrieveWithCredContext(cc)
	}
	if err != nil {
		return keys, fmt.Errorf("assume the role %s: %w", r.Options.RoleARN, err)
	}
	return keys, nil
}
