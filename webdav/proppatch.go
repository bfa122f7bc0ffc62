package webdav

import (
	"encoding/xml"
	"net/http"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

var (
	errProtected = refuse(http.StatusForbidden, syscall.EPERM, "the server computes this property")
	errOthers    = refuse(http.StatusFailedDependency, syscall.ECANCELED, "another property could not be changed, so none was")
)

// parseUpdate returns the changes in order. A removal has no XML.
func parseUpdate(body *element) (changes []property, err error) {
	if body == nil {
		return nil, invalid("PROPPATCH needs a propertyupdate in its body")
	}
	var props []*element
	for _, instruction := range body.children {
		if prop := instruction.child("prop"); prop != nil && (instruction.is("set") || instruction.is("remove")) {
			props = append(props, prop.children...)
		}
	}
	if props == nil {
		return nil, invalid("the propertyupdate sets and removes nothing")
	}
	if err := checkPropNames(props); err != nil {
		return nil, err
	}
	for _, e := range props {
		change := property{name: e.name}
		if e.parent.parent.is("set") {
			change.xml = e.standalone()
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func isProtected(p property) bool {
	return p.name.Space == davNamespace && p.name.Local != "displayname" && findLiveProp(p.name.Local) != nil
}

func (q *request) proppatch() error {
	body, err := q.readXML("propertyupdate")
	if err != nil {
		return err
	}
	changes, err := parseUpdate(body)
	if err != nil {
		return err
	}
	r, err := q.target()
	if err == nil {
		err = q.client.Access(q.ctx, q.path, vfs.AccessWrite)
	}
	if err == nil {
		err = q.mayWrite(&r)
	}
	if err != nil {
		return err
	}
	outcome := error(errOthers)
	if !slices.ContainsFunc(changes, isProtected) {
		outcome = q.props.patch(q.ctx, q.who, r.real, changes)
	}
	reply, answered := q.multistatus(), map[xml.Name]bool{}
	reply.open(&r)
	for _, change := range changes {
		if !answered[change.name] {
			answered[change.name] = true
			reply.changed(change, outcome)
		}
	}
	reply.close()
	reply.end()
	return nil
}

func (m *multistatus) changed(p property, outcome error) {
	m.add("<D:propstat><D:prop>")
	m.b = appendName(m.b, p.name)
	m.add("</D:prop>")
	if isProtected(p) {
		outcome = errProtected
	}
	if m.status(statusOf(outcome)); isProtected(p) {
		m.add("<D:error><D:cannot-modify-protected-property/></D:error>")
	}
	if outcome != nil {
		m.explain(outcome)
	}
	m.add("</D:propstat>")
}
