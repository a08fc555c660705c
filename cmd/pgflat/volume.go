package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pgflat/pgflat/storage/disk"
)

// dataFolder settles where a container keeps its data. People mount a volume at the image's home, at
// data or at 18/docker in it, and a wrong guess would put the data where the next container does not
// look, or hide what the last one left.
func (im image) dataFolder(pgdata string) (string, error) {
	volume, err := im.dataVolume()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(im.home, "data") // which a volume at home holds too
	if pgdata != "" && filepath.Clean(pgdata) != folder {
		if volume != "" && within(pgdata, im.home) && !within(pgdata, volume) {
			return "", fmt.Errorf("PGDATA is %s, so the volume at %s would not keep the data: unset PGDATA, or move the volume", pgdata, volume)
		}
		return pgdata, nil
	}
	if volume != "" && !within(folder, volume) {
		folder = volume
	}
	return folder, im.refuseOtherData(folder)
}

// dataPath matches the places below home where a version of PostgreSQL's image keeps its data.
var dataPath = regexp.MustCompile(`^/(data|\d+)(/(docker|data|main|pgdata))?$`)

// dataVolume returns where below home a volume is mounted for the data, or "".
func (im image) dataVolume() (string, error) {
	mounts, err := os.ReadFile(im.mounts)
	for line := range strings.Lines(string(mounts)) {
		const mountPoint = 4
		if fields := strings.Fields(line); len(fields) > mountPoint {
			if below, is := strings.CutPrefix(fields[mountPoint], im.home); is && dataPath.MatchString(below) {
				return fields[mountPoint], nil
			}
		}
	}
	return "", err
}

// refuseOtherData keeps a server from starting empty beside data that its user expects it to serve.
func (im image) refuseOtherData(folder string) error {
	if disk.IsDataFolder(folder) {
		return nil
	}
	for _, pattern := range []string{"", "*", "*/*", "*/*/*"} {
		paths, _ := filepath.Glob(filepath.Join(im.home, pattern))
		for _, path := range paths {
			if err := disk.RefusePostgreSQL(path); err != nil {
				return err
			}
			if disk.IsDataFolder(path) {
				return fmt.Errorf("%s is empty, but there is data in %s: mount the volume where it was before, or set PGDATA to that", folder, path)
			}
		}
	}
	return nil
}

// within reports whether path is folder, or something in it.
func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
