package patheval

import "github.com/pgflat/pgflat/internal/pgerr"

func (e *Evaluator) parseMoment(string, string) (moment, error) {
	return moment{}, pgerr.Unsupported("reading dates and times in jsonpath")
}
