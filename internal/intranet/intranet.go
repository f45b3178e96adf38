// Package intranet distinguishes private IP addresses from public ones.
package intranet

import (
	"fmt"
	"net/netip"
	"syscall"
)

// sharedAddressSpace is the range of RFC 6598, which mesh VPNs and clusters use.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// NewDialControl returns a [net.Dialer.Control] function that rejects public addresses.
// Its error recommends secureScheme.
func NewDialControl(secureScheme string) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		peer, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		if !isPrivate(peer.Addr()) {
			return fmt.Errorf("API key is not sent to public address %s without TLS; use %s", peer.Addr(), secureScheme)
		}
		return nil
	}
}

func isPrivate(address netip.Addr) bool {
	return !address.IsGlobalUnicast() || address.IsPrivate() || sharedAddressSpace.Contains(address.Unmap())
}
