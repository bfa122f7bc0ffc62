package memory

const pageSize = 64 << 10

// content is the bytes of a file. Pages let it grow without being copied. What
// was never written reads as zeros, and so does all that is held past size.
type content struct {
	size  int64
	first []byte // the first page, only as long as it needs to be
	pages map[int64]*[pageSize]byte
}

// page gives what is held of page i.
func (c *content) page(i int64) []byte {
	if i == 0 {
		return c.first
	}
	if page := c.pages[i]; page != nil {
		return page[:]
	}
	return nil
}

// pageFrom gives what is held of off's page, from off on.
func (c *content) pageFrom(off int64) []byte {
	page := c.page(off / pageSize)
	return page[min(int(off%pageSize), len(page)):]
}

// inPage is the start of p that shares a page when p is at off.
func inPage(p []byte, off int64) []byte { return p[:min(len(p), pageSize-int(off%pageSize))] }

func (c *content) readAt(p []byte, off int64) int {
	p = p[:min(int64(len(p)), max(c.size-off, 0))]
	for rest := p; len(rest) > 0; {
		part := inPage(rest, off)
		clear(part[copy(part, c.pageFrom(off)):])
		rest, off = rest[len(part):], off+int64(len(part))
	}
	return len(p)
}

func (c *content) writeAt(p []byte, off int64) {
	for len(p) > 0 {
		part := inPage(p, off)
		c.hold(off/pageSize, int(off%pageSize)+len(part))
		copy(c.pageFrom(off), part)
		p, off = p[len(part):], off+int64(len(part))
		c.size = max(c.size, off)
	}
}

// hold makes sure that the first n bytes of page i are in memory.
func (c *content) hold(i int64, n int) {
	switch {
	case n <= len(c.page(i)):
	case i == 0:
		grown := make([]byte, max(n, min(2*len(c.first), pageSize)))
		copy(grown, c.first)
		c.first = grown
	case c.pages == nil:
		c.pages = map[int64]*[pageSize]byte{i: new([pageSize]byte)}
	default:
		c.pages[i] = new([pageSize]byte)
	}
}

func (c *content) truncate(size int64) {
	was := c.size
	c.size = size
	switch {
	case size >= was:
		return
	case size <= pageSize:
		// A copy, or a file cut to one byte would hold a page and pay for a byte.
		c.first, c.pages = append([]byte(nil), c.first[:min(int(size), len(c.first))]...), nil
		return
	}
	last, wasLast := (size-1)/pageSize, (was-1)/pageSize
	// Whichever is fewer: the pages that are cut off, or those that exist.
	if wasLast-last < int64(len(c.pages)) {
		for i := last + 1; i <= wasLast; i++ {
			delete(c.pages, i)
		}
	} else {
		for i := range c.pages {
			if i > last {
				delete(c.pages, i)
			}
		}
	}
	clear(c.pageFrom(size))
}
