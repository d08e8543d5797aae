package browser

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"sujip/internal/model"
)

// Locate returns the path of the browser: $SUJIP_BROWSER alone if it is set, else the first that is installed.
func Locate() (string, error) {
	if named := os.Getenv("SUJIP_BROWSER"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", model.Faultf(model.Browser, "SUJIP_BROWSER is %s, which cannot be run (%v): point it at Chromium or Chrome, or unset it and %s", named, errors.Unwrap(err), installAdvice())
		}
		return filepath.Abs(path)
	}
	for _, name := range usualNames() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", model.Faultf(model.Browser, "no Chromium or Chrome was found: %s, or set SUJIP_BROWSER to its path", installAdvice())
}

func usualNames() []string {
	names := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome-headless-shell", "headless-shell"}
	switch runtime.GOOS {
	case "darwin":
		for _, root := range []string{"/", os.Getenv("HOME")} {
			for _, app := range []string{"Chromium", "Google Chrome"} {
				names = append(names, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, app := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				names = append(names, os.Getenv(root)+`\`+app)
			}
		}
	default: // cron and systemd give a short PATH
		names = append(names, "/usr/bin/chromium", "/usr/bin/chromium-browser", "/opt/google/chrome/chrome", "/snap/bin/chromium")
	}
	return names
}

func installAdvice() string {
	switch runtime.GOOS {
	case "darwin":
		return "install one with `brew install --cask google-chrome`"
	case "windows":
		return "install one with `winget install Google.Chrome`"
	default:
		return "install one with `apt install chromium` or `dnf install chromium`"
	}
}
