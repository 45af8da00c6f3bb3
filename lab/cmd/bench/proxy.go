//go:build linux

package main

import (
	"fmt"
	"net"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// proxy forwards a port of every host to its sshd, with a round trip's delay.
// It listens at the host's own address, so that state need not change.
func (b *bench) proxy(port int, roundTrip time.Duration) (stop func(), err error) {
	var listeners []net.Listener
	stop = func() {
		for _, l := range listeners {
			_ = l.Close()
		}
	}
	for name, host := range b.lab.Hosts {
		l, err := listenIn(b.lab.Namespace(name), fmt.Sprintf("%s:%d", host.Address, port))
		if err != nil {
			stop()
			return nil, err
		}
		listeners = append(listeners, l)
		go func() {
			for client, err := l.Accept(); err == nil; client, err = l.Accept() {
				go relay(client, host.Address+":22", roundTrip)
			}
		}()
	}
	return stop, nil
}

func listenIn(namespace, address string) (l net.Listener, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // and never unlocked, so that the thread ends in that namespace
		var fd int
		if fd, err = unix.Open(namespace, unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
			return
		}
		defer unix.Close(fd)
		if err = unix.Setns(fd, unix.CLONE_NEWNET); err == nil {
			l, err = net.Listen("tcp", address)
		}
	}()
	<-done
	return l, err
}

// relay also spends the time of TCP's handshake: the client may send after one
// round trip, and the server after one and a half.
func relay(client net.Conn, address string, roundTrip time.Duration) {
	defer client.Close()
	time.Sleep(roundTrip)
	up := inFlight(client, roundTrip/2)
	time.Sleep(roundTrip / 2)
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go deliver(inFlight(server, roundTrip/2), client)
	deliver(up, server)
}

type segment struct {
	data []byte
	due  time.Time
}

func inFlight(from net.Conn, delay time.Duration) <-chan segment {
	line := make(chan segment, 1024)
	go func() {
		defer close(line)
		for buf := make([]byte, 64<<10); ; {
			n, err := from.Read(buf)
			line <- segment{append([]byte(nil), buf[:n]...), time.Now().Add(delay)}
			if err != nil {
				return
			}
		}
	}()
	return line
}

func deliver(line <-chan segment, to net.Conn) {
	defer to.Close()
	for s := range line {
		time.Sleep(time.Until(s.due))
		_, _ = to.Write(s.data) // the other direction sees a broken connection too
	}
}
