package journal

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
)

// pack writes the bytes that msgpack's own SetOmitEmpty would. That option boxes every field of a
// nested struct once for each level above it, which was a third of the time in the writer's lock.
func pack(to *msgpack.Encoder, value reflect.Value) error {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && !value.IsNil():
		return pack(to, value.Elem())
	case kind == reflect.Struct:
		return packStruct(to, value)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		err := to.EncodeArrayLen(value.Len())
		for i := 0; i < value.Len() && err == nil; i++ {
			err = pack(to, value.Index(i))
		}
		return err
	case kind == reflect.String:
		return to.EncodeString(value.String())
	}
	return to.EncodeValue(value)
}

func packStruct(to *msgpack.Encoder, value reflect.Value) error {
	filled := make([]*field, 0, 32)
	for _, f := range fieldsOf(value.Type()) {
		if !empty(value.FieldByIndex(f.index)) {
			filled = append(filled, f)
		}
	}
	err := to.EncodeMapLen(len(filled))
	for i := 0; i < len(filled) && err == nil; i++ {
		if err = to.EncodeString(filled[i].name); err == nil {
			err = pack(to, value.FieldByIndex(filled[i].index))
		}
	}
	return err
}

func empty(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Slice:
		return value.Len() == 0
	case reflect.Struct:
		return !slices.ContainsFunc(fieldsOf(value.Type()), func(f *field) bool { return !empty(value.FieldByIndex(f.index)) })
	}
	return value.IsZero()
}

type field struct {
	name  string
	index []int
}

var knownFields sync.Map // []*field by reflect.Type

// fieldsOf lists the named fields of a struct, and of those that it embeds.
func fieldsOf(t reflect.Type) (fields []*field) {
	if known, is := knownFields.Load(t); is {
		return known.([]*field)
	}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get(fieldNames), ","); name != "" && name != "-" {
			fields = append(fields, &field{name, f.Index})
		}
	}
	knownFields.Store(t, fields)
	return fields
}
