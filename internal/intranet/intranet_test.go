package intranet

import "testing"

func TestDialControlRejectsPublicAddresses(t *testing.T) {
	control := NewDialControl("https://")
	for address, expectError := range map[string]bool{
		"127.0.0.1:1":     false,
		"10.0.0.7:1":      false,
		"[fd00::1]:1":     false,
		"192.0.2.1:1":     true,
		"[2001:db8::1]:1": true,
	} {
		if err := control("tcp", address, nil); (err != nil) != expectError {
			t.Errorf("address %s: got error %v, expected an error: %v", address, err, expectError)
		}
	}
}
