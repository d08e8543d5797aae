package model

// Notice is what one run has to tell the source's owner. It waits in the outbox as JSON.
type Notice struct {
	Run   Run    `json:"run"`
	Table string `json:"table"`
	// Broke and Recovered list start URLs. The empty string stands for the source as a whole.
	Broke     []string `json:"broke,omitempty"`
	Recovered []string `json:"recovered,omitempty"`
	// Lifted lists the recovered start URLs whose smaller list has become the normal one by itself.
	Lifted []string `json:"lifted,omitempty"`
	// Warned holds the warnings that this run is the first to give.
	Warned []Problem `json:"warned,omitempty"`
	// Rows says that the source has `notify: true`, and that the run stored or changed rows.
	Rows bool `json:"rows,omitempty"`
	// Watched holds what the source's watches found. In the outbox, each has a notice to itself.
	Watched []WatchNews `json:"watched,omitempty"`
}

// Channel is a way to send a Notice.
type Channel string

// The channels.
const (
	ByMail    Channel = "mail"
	ByWebhook Channel = "webhook"
	ByService Channel = "service" // the URLs in `alerts.to`
	ByWatch   Channel = "watch"   // the recipients of the notice's watch
)
