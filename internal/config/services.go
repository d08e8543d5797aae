package config

import "time"

// Postings is the settings of the job posting pipeline.
type Postings struct {
	MinChars int    `yaml:"min_chars" default:"500" min:"1" doc:"The fewest characters that a posting may have."`
	MaxChars int    `yaml:"max_chars" default:"10000" min:"1" doc:"How many characters the model sees."`
	Browser  bool   `yaml:"browser" doc:"Render a page that is a JavaScript shell."`
	Profile  string `yaml:"profile" doc:"A text file of your experience, for the strategy."`
	Prompts  string `yaml:"prompts" doc:"A folder of replacement prompts."`
	Model    *Model `yaml:"model" doc:"An OpenAI-compatible server that splits, judges and structures postings."`
}

// Model is an OpenAI-compatible server.
type Model struct {
	URL     string        `yaml:"url" need:"true" doc:"The base URL, such as http://localhost:11434/v1."`
	Name    string        `yaml:"name" need:"true" doc:"The name of the model."`
	Key     Secret        `yaml:"key" doc:"The API key."`
	Timeout time.Duration `yaml:"timeout" default:"30s" min:"1" doc:"The longest wait for one answer."`
}

// Server is the settings of `serve`.
type Server struct {
	Listen string `yaml:"listen" default:"127.0.0.1:8080" doc:"The address to listen on. Off loopback it needs a token."`
	Token  Secret `yaml:"token" doc:"The bearer token of the API, and the password of the dashboard."`
	Edit   bool   `yaml:"edit" doc:"Let the dashboard and the API add and mend sources, which writes to the config's files."`
}

// Mail is the SMTP server for reports and alerts.
type Mail struct {
	URL  Secret `yaml:"url" need:"true" doc:"smtp://user:password@host:587, or smtps://."`
	From string `yaml:"from" need:"true" doc:"The sender."`
}

// Alerts is who is told when a source breaks or recovers.
type Alerts struct {
	// To keeps the mail addresses, and Services has the URLs.
	To        []string  `yaml:"to" doc:"Mail addresses, and URLs of webhooks and of chat and push services."`
	Services  []Service `yaml:"-"`
	Webhook   Secret    `yaml:"webhook" doc:"A Slack, Discord or other URL that takes a JSON POST."`
	Heartbeat Secret    `yaml:"heartbeat" doc:"A URL that is fetched while sujip is well, so that a monitor notices when it is not."`
}

// Report is a mail of health and query results.
type Report struct {
	Name     string   `yaml:"name" need:"true" doc:"Letters, digits, - and _."`
	Schedule string   `yaml:"schedule" doc:"When to send it: five-field cron, or @every 6h."`
	To       []string `yaml:"to" doc:"Mail addresses."`
	Subject  string   `yaml:"subject" doc:"The subject. {date} is the day of sending."`
	Queries  []Query  `yaml:"queries" doc:"The tables of the report."`
}

// Query is one table of a report.
type Query struct {
	Title string `yaml:"title" doc:"The heading."`
	SQL   string `yaml:"sql" need:"true" doc:"A query that only reads."`
	Chart string `yaml:"chart" enum:"line bar" doc:"Also draw the columns x, series and y."`
}

// Archive is where each run's items are also written as files.
type Archive struct {
	URL      string   `yaml:"url" need:"true" doc:"s3://bucket/prefix, or a folder."`
	Endpoint string   `yaml:"endpoint" doc:"The server, if it is not Amazon S3."`
	Region   string   `yaml:"region" doc:"The region of the bucket."`
	Formats  []string `yaml:"formats" default:"csv" enum:"csv tsv" doc:"The files to write."`
}
