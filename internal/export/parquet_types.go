package export

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"

	"sujip/internal/model"
)

const (
	// decimalDigits is the most that DuckDB, Spark and Arrow read as a decimal, and decimalBytes holds that many.
	decimalDigits, decimalBytes = 38, 16
	// usualPlaces is that of BigQuery's NUMERIC. While the values fit it, one day's file has the same types as the next.
	usualPlaces = 9
)

// Widths says how many digits each decimal column needs, which Parquet must be told before the first row.
type Widths map[string]digits

type digits struct{ whole, places int }

// DecimalColumns returns the columns that Widths is about.
func DecimalColumns(columns []model.Column) (decimals []model.Column) {
	for _, column := range columns {
		if column.Type == model.Number || column.Type == model.Price {
			decimals = append(decimals, column)
		}
	}
	return decimals
}

// Add makes room for a row's values in those columns.
func (w Widths) Add(row model.Item, decimals []model.Column) {
	for _, column := range decimals {
		if text := row[column.Name].Text; isDecimal(text) {
			whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
			most := w[column.Name]
			w[column.Name] = digits{max(most.whole, len(strings.TrimLeft(whole, "0"))), max(most.places, len(strings.TrimRight(fraction, "0")))}
		}
	}
}

func (w digits) scale() int { return max(0, min(max(w.places, usualPlaces), decimalDigits-w.whole)) }

// encoder reports false for a text that is not of its type, which SQLite lets a user put into any column.
type encoder func(text string) (parquet.Value, bool)

func parquetType(t model.Type, w digits) (parquet.Node, encoder) {
	switch t {
	case model.Int:
		return parquet.Int(64), func(text string) (parquet.Value, bool) {
			n, err := strconv.ParseInt(text, 10, 64)
			return parquet.Int64Value(n), err == nil
		}
	case model.Number, model.Price:
		return parquet.Decimal(w.scale(), decimalDigits, parquet.FixedLenByteArrayType(decimalBytes)), decimalEncoder(w.scale())
	case model.Bool:
		return parquet.Leaf(parquet.BooleanType), func(text string) (parquet.Value, bool) {
			return parquet.BooleanValue(text == "true"), text == "true" || text == "false"
		}
	case model.Date:
		return parquet.Date(), func(text string) (parquet.Value, bool) {
			day, err := time.Parse(time.DateOnly, text)
			return parquet.Int32Value(int32(day.Unix() / (24 * 60 * 60))), err == nil
		}
	case model.DateTime:
		return parquet.Timestamp(parquet.Microsecond), func(text string) (parquet.Value, bool) {
			moment, err := time.Parse(time.RFC3339, text)
			return parquet.Int64Value(moment.UnixMicro()), err == nil
		}
	case model.List:
		return parquet.JSON(), func(text string) (parquet.Value, bool) {
			return textValue(text), json.Valid([]byte(text))
		}
	}
	return parquet.String(), func(text string) (parquet.Value, bool) { return textValue(text), true }
}

// textValue mends bytes that are not UTF-8, for which readers would refuse the whole file.
func textValue(text string) parquet.Value {
	return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(text, "\uFFFD")))
}

// decimalEncoder writes the unscaled number in two's complement, the high byte first. It never rounds.
func decimalEncoder(scale int) encoder {
	limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(decimalDigits), nil)
	modulus := new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes)
	return func(text string) (parquet.Value, bool) {
		if !isDecimal(text) {
			return parquet.Value{}, false
		}
		number, err := decimal.NewFromString(text)
		if number = number.Shift(int32(scale)); err != nil || !number.IsInteger() {
			return parquet.Value{}, false
		}
		unscaled := number.BigInt()
		fits := unscaled.CmpAbs(limit) < 0
		return parquet.FixedLenByteArrayValue(unscaled.Mod(unscaled, modulus).FillBytes(make([]byte, decimalBytes))), fits
	}
}
