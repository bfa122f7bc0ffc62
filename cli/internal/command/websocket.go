package command

import "github.com/spf13/pflag"

var websocketCommand = command{
	name: "websocket", synopsis: "[flags]",
	summary: "Serve the tree and its events over WebSocket",
	examples: []string{
		"websocket --config skills-fs.json",
		"websocket --addr 127.0.0.1:9000 --allowed-origins https://app.example.com",
	},
	declare: func(flags *pflag.FlagSet) action {
		return declareHTTPService(flags, httpFlags{addr: defaultWebSocketAddr, webSocket: true})
	},
}
