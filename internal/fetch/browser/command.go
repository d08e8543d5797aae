package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
)

// nowhere is the proxy of Chromium's own traffic, such as its updates. The name does not resolve.
const nowhere = "http://nowhere.invalid"

func isRoot() bool { return os.Geteuid() == 0 }

// commandOptions says how Chromium is run.
func commandOptions(program, folder, userAgent string, sandbox bool, prepare func(*exec.Cmd)) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.Headless, chromedp.UserAgent(userAgent),
		chromedp.UserDataDir(filepath.Join(folder, profileName)),
		chromedp.Flag("no-sandbox", !sandbox), // left out, chromedp would set it for root
		chromedp.NoInheritEnv, chromedp.Env(environment(folder)...),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			cmd.Dir = folder
			tieToParent(cmd)
			dropPrivileges(cmd)
			prepare(cmd)
		}),
	}
	for _, flag := range []string{
		// No way round the proxy: not for loopback, DNS, WebRTC or QUIC.
		"proxy-server=" + nowhere, "proxy-bypass-list=" + noBypass, "host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
		"webrtc-ip-handling-policy=disable_non_proxied_udp", "disable-quic",
		// Pages can see that they are driven by a program.
		"enable-automation",
		// Frames stay in their tab's process, where the tab's requests are taken and its DOM is read.
		"disable-site-isolation-trials",
		"js-flags=--max-old-space-size=512",
		"no-first-run", "no-default-browser-check", "no-startup-window", "disable-background-networking", "disable-component-update",
		"disable-sync", "disable-extensions", "disable-component-extensions-with-background-pages", "disable-default-apps",
		"disable-breakpad", "disable-domain-reliability", "disable-client-side-phishing-detection", "disable-field-trial-config",
		"disable-gpu", "disable-dev-shm-usage", "deny-permission-prompts", "password-store=basic", "use-mock-keychain",
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
		"disable-features=" + strings.Join([]string{
			// These ask other servers about a page, or fetch pages that nobody asked for.
			"AutofillServerCommunication", "OptimizationHints", "Translate", "MediaRouter", "Prerender2",
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "HttpsFirstModeIncognito",
			// The address rule decides what may be reached, and the browser cannot tell where the gate went.
			"LocalNetworkAccessChecks", "BlockInsecurePrivateNetworkRequests",
			// These cost processes.
			"BackForwardCache", "IsolateSandboxedIframes", "SpareRendererForSitePerProcess", "ProactivelySwapBrowsingInstance",
			"RenderDocument", "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI",
		}, ","),
	} {
		if name, value, found := strings.Cut(flag, "="); found {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	return options
}

// environment leaves out the config's secrets, and keeps Chromium's files in its folder.
func environment(folder string) []string {
	needed := []string{
		"PATH", "HOME", "USER", "LANG", "LANGUAGE", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_DATA_DIRS",
		"CHROME_DEVEL_SANDBOX", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "PROGRAMFILES", "PROGRAMDATA",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(needed, strings.ToUpper(name))
	})
	if isRoot() {
		env = append(env, "HOME="+folder, "USER=nobody") // the last of a name counts
	}
	// TMPDIR is relative, because Chromium puts a socket there, whose path may not pass 108 bytes.
	return append(env, "TMPDIR=.", "TEMP="+folder, "TMP="+folder, "XDG_CONFIG_HOME="+folder, "XDG_CACHE_HOME="+folder, "XDG_DATA_HOME="+folder)
}
