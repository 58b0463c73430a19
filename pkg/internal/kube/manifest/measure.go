package manifest

import (
	"fmt"
	"regexp"
	"strconv"
)

// eachLeaf calls visit for each key and each scalar in what a template may hold.
func eachLeaf(value any, visit func(leaf any)) {
	switch value := value.(type) {
	case templateData:
		eachLeaf(value.Values, visit)
	case map[string]any:
		for key, field := range value {
			visit(key)
			eachLeaf(field, visit)
		}
	case []any:
		for _, item := range value {
			eachLeaf(item, visit)
		}
	default:
		visit(value)
	}
}

// measure returns about how long value prints, without printing it, and the number of its leaves.
func measure(value any) (size, leaves int) {
	eachLeaf(value, func(leaf any) {
		text, isText := leaf.(string)
		if !isText {
			text = fmt.Sprint(leaf)
		}
		size, leaves = size+len(text)+1, leaves+1
	})
	return size, leaves
}

// checkPrint refuses arguments that together print too long to be tried.
func checkPrint(args []any) error {
	total := 0
	for _, arg := range args {
		size, _ := measure(arg)
		if total += size; total > maxTemplateWork/2 {
			return tooLong()
		}
	}
	return nil
}

var (
	verbOptions = regexp.MustCompile(`%[-+# .*\d\[\]]*`)
	widths      = regexp.MustCompile(`\d+|\*`)
)

// checkPrintf is checkPrint with a format. Any verb may take the largest
// argument, and pads each of its leaves.
func checkPrintf(format string, args []any) error {
	if err := checkPrint(args); err != nil {
		return err
	}
	const widest = 10_000_000 // fmt takes no more
	var longest, mostLeaves, largestNumber, total int
	for _, arg := range args {
		size, leaves := measure(arg)
		number, _ := arg.(int)
		longest, mostLeaves, largestNumber = max(longest, size), max(mostLeaves, leaves), max(largestNumber, number, -number)
	}
	for _, options := range verbOptions.FindAllString(format, -1) {
		total += longest
		for _, text := range widths.FindAllString(options, -1) {
			width, _ := strconv.Atoi(text)
			if text == "*" {
				width = largestNumber
			}
			total += min(width, widest) * mostLeaves
		}
		if total > maxTemplateWork {
			return tooLong()
		}
	}
	return nil
}
