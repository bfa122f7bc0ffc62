package command

import "github.com/spf13/pflag"

var webdavCommand = command{
	name: "webdav", synopsis: "[flags]",
	summary: "Serve the tree over WebDAV, and so to curl and browsers",
	examples: []string{
		"webdav --config skills-fs.json",
		"webdav --config skills-fs.json --addr :8443 --tls-cert cert.pem --tls-key key.pem",
	},
	declare: func(flags *pflag.FlagSet) action {
		return declareHTTPService(flags, httpFlags{addr: defaultAddr, webDAV: true})
	},
}
