//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file takes its access rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
