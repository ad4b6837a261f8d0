package state

import (
	"errors"
	"time"
)

// A Date is a day in UTC, written as 2027-06-30, so that dates sort as text. The zero value is no day.
type Date string

// DateOf returns the day of a moment.
func DateOf(t time.Time) Date { return Date(t.UTC().Format(time.DateOnly)) }

// IsPast reports whether d is a day that has ended by now.
func (d Date) IsPast(now time.Time) bool { return d != "" && d < DateOf(now) }

// UnmarshalText refuses what is not a day, which might never be past.
func (d *Date) UnmarshalText(text []byte) error {
	if _, err := time.Parse(time.DateOnly, string(text)); err != nil {
		return errors.New(`a day such as "2027-06-30" is needed`)
	}
	*d = Date(text)
	return nil
}
