// Nexus is the persistence service for online-game servers.
package main

import "github.com/nexus/nexus/cmd"

func main() { cmd.Main() }
