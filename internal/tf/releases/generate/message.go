package main

import "google.golang.org/protobuf/encoding/protowire"

// message is an encoded protocol buffer, or the bytes of one of its fields. The plugin protocol has no
// Go package that others can import.
type message []byte

func (m message) with(field protowire.Number, value message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// all returns each value of a field.
func (m message) all(field protowire.Number) []message {
	var values []message
	for len(m) > 0 {
		number, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			break
		}
		value := m[protowire.SizeTag(number):length]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if number == field {
			values = append(values, value)
		}
		m = m[length:]
	}
	return values
}

func (m message) one(field protowire.Number) message {
	if values := m.all(field); len(values) > 0 {
		return values[0]
	}
	return nil
}

func (m message) number(field protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(m.one(field))
	return value
}
