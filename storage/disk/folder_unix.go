//go:build unix

package disk

import "os"

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return finish(folder, nil)
}

func isStillMapped(error) bool { return false }
