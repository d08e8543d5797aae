package store

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"sujip/internal/model"
)

// columnLimit is a column whose type holds less than the one that sujip gave it.
type columnLimit struct {
	sqlType string
	holds   func(text string) bool
}

// noteNarrowed remembers which of a plan's columns their user has narrowed, for checkNarrowed.
func (s *Store) noteNarrowed(plan *model.Plan, state tableState) {
	limits := map[string]columnLimit{}
	for _, column := range plan.Columns {
		sqlType := state.physical[strings.ToLower(column.Name)].sqlType
		if holds := s.d.limitOf(column.Type, sqlType); holds != nil {
			limits[column.Name] = columnLimit{sqlType, holds}
		}
	}
	if key := [2]string{plan.Table, plan.Source}; len(limits) > 0 {
		s.narrowed.Store(key, limits)
	} else {
		s.narrowed.Delete(key)
	}
}

// checkNarrowed refuses a value that a narrowed column would round, cut or rewrite. Servers do most of that
// without a word, which stores a wrong value and finds it changed on every run.
func (s *Store) checkNarrowed(plan *model.Plan, batches []model.Batch) error {
	noted, _ := s.narrowed.Load([2]string{plan.Table, plan.Source})
	limits, _ := noted.(map[string]columnLimit)
	for _, column := range plan.Columns {
		limit, narrowed := limits[column.Name]
		if !narrowed {
			continue
		}
		for _, batch := range batches {
			for _, record := range batch.Records {
				if value := record.Item[column.Name]; value.IsSet() && !limit.holds(value.Text) {
					return model.Faultf(model.Database, "column `%s` of table `%s` was changed to %s, which cannot hold %.40q as it is: "+
						"change it back to %s", column.Name, plan.Table, limit.sqlType, value.Text, s.d.columnType(column.Type))
				}
			}
		}
	}
	return nil
}

// sqlTypePattern finds a type's name, and the one or two numbers in brackets after it.
var sqlTypePattern = regexp.MustCompile(`^([a-z0-9 ]*)(?:\((\d+)(?:, ?(-?\d+))?\))?`)

// limitOf returns the test of whether a column of this SQL type gives a field's value back as it came, or nil if it always does.
func (d *dialect) limitOf(field model.Type, sqlType string) func(text string) bool {
	if d.untyped {
		return nil
	}
	parts := sqlTypePattern.FindStringSubmatch(sqlType)
	name := strings.TrimSuffix(parts[1], " unsigned")
	size, _ := strconv.Atoi(parts[2])
	scale, _ := strconv.Atoi(parts[3])
	switch {
	case field == model.Bool || field == model.Date:
		return nil
	case field == model.DateTime && name == "date":
		return func(text string) bool { return strings.HasSuffix(text, "T00:00:00Z") }
	case field == model.DateTime && name == "smalldatetime":
		return func(text string) bool { return strings.HasSuffix(text, ":00Z") }
	case field == model.DateTime:
		return nil
	case field.Numeric():
		return d.numberLimit(name, size, scale)
	}
	return d.textLimit(name, size)
}

func (d *dialect) numberLimit(name string, size, scale int) func(text string) bool {
	places := func(most int) func(string) bool {
		return func(text string) bool {
			_, fraction, _ := strings.Cut(text, ".")
			return len(fraction) <= most
		}
	}
	digits := func(most int) func(string) bool {
		return func(text string) bool {
			return len(strings.Trim(strings.Replace(text, ".", "", 1), "-0")) <= most && (scale == 0 || places(scale)(text))
		}
	}
	switch name {
	case "tinyint", "smallint", "mediumint", "int", "integer", "bigint":
		return places(0)
	case "numeric", "decimal":
		// Fit gives a DECIMAL more places, where it can.
		if size > 0 && (name == "numeric" || d.scales == nil) {
			return places(scale)
		}
	case "money", "smallmoney":
		return places(4)
	case "real", "float":
		return digits(6)
	case "double", "double precision":
		return digits(15)
	}
	return nil
}

func (d *dialect) textLimit(name string, size int) func(text string) bool {
	fits := func(text string) bool { return size == 0 || utf8.RuneCountInString(text) <= size }
	switch name {
	case "varchar", "char":
		if d.textPrefix != "" { // the types without an N are not Unicode
			return func(text string) bool { return fits(text) && utf8.RuneCountInString(text) == len(text) }
		}
		return fits
	case "character varying", "nvarchar":
		if size > 0 {
			return fits
		}
	case "character", "nchar": // padded with spaces
		return func(text string) bool { return utf8.RuneCountInString(text) == size }
	}
	return nil
}
