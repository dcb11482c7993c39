package journal

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/openclaw-go/openclaw/domain/event"
)

// fill gives each part of a value something, with the chance given.
func fill(random *rand.Rand, value reflect.Value, chance float64) {
	if !value.CanSet() || random.Float64() >= chance {
		return
	}
	switch kind := value.Kind(); {
	case kind == reflect.Struct:
		for _, f := range value.Fields() {
			fill(random, f, chance)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem(), chance)
	case kind == reflect.Slice, kind == reflect.Array:
		if n := random.IntN(3); kind == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), n, n))
		}
		for i := range value.Len() {
			fill(random, value.Index(i), chance)
		}
	case kind == reflect.String:
		value.SetString("é\xff words"[:random.IntN(10)])
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(int64(random.Uint64()) >> random.IntN(64))
	case value.CanUint():
		value.SetUint(random.Uint64() >> random.IntN(64))
	default:
		value.SetFloat(random.Float64()) // panics on a kind of field that pack has not met
	}
}

func TestEveryBodyIsPackedAsMsgpackWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range event.Kinds() {
		for n := range 200 {
			body := kind.New()
			fill(random, reflect.ValueOf(body).Elem(), 1-float64(n%10)/10)

			var ours, theirs bytes.Buffer
			library := msgpack.NewEncoder(&theirs)
			library.SetCustomStructTag(fieldNames)
			library.SetOmitEmpty(true)
			library.UseCompactInts(true)
			if err, libraryErr := encode(&ours, body), library.Encode(body); err != nil || libraryErr != nil || ours.String() != theirs.String() {
				t.Fatalf("%s %+v:\n got %q, %v\nwant %q, %v", kind, body, &ours, err, &theirs, libraryErr)
			}
		}
	}
}
