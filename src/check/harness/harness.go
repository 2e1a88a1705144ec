// Runs a Go solution as LeetCode would. `../language/mod.rs` describes the input and the output.
//
// It shares a package with the solution, so all its names start alike.
package main

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
)

const treegameStackBytes = 64 << 20
const treegameShownFrames = 8

// Each returns a function of the solution's, or a method of a new value.
var treegameFunctions = map[string]func() interface{}{}

func main() {
	defer treegameReportPanic()
	debug.SetMaxStack(treegameStackBytes)
	function := treegameFunctions[os.Getenv("TREEGAME_FUNCTION")]
	cases, err := os.ReadFile("cases")
	if err != nil {
		panic(err)
	}
	// A type that is no node is to fail while loading.
	treegameBuild(reflect.TypeOf(function()).In(0), []int{0, 0, 0})
	fmt.Print("\n@treegame ready\n")
	for _, line := range strings.Split(string(cases), "\n") {
		if line != "" {
			fmt.Printf("\n@treegame %v\n", treegameAnswer(reflect.ValueOf(function()), line))
		}
	}
}

func treegameAnswer(function reflect.Value, line string) interface{} {
	var numbers []int
	for _, word := range strings.Fields(line) {
		number, _ := strconv.Atoi(word)
		numbers = append(numbers, number)
	}
	root, x := numbers[0], numbers[1]
	nodes := treegameBuild(function.Type().In(0), numbers[2:])
	given := map[string]reflect.Value{
		"root":         nodes[root],
		"n":            reflect.ValueOf(len(nodes) - 1),
		"x":            reflect.ValueOf(x),
		"opponentMove": nodes[x],
	}
	var arguments []reflect.Value
	for place, name := range strings.Fields(os.Getenv("TREEGAME_ARGUMENTS")) {
		arguments = append(arguments, given[name].Convert(function.Type().In(place)))
	}
	answer := function.Call(arguments)[0]
	if answer.Kind() != reflect.Ptr {
		return answer
	}
	if answer.IsNil() {
		return "null"
	}
	for value, node := range nodes {
		if node.Pointer() == answer.Pointer() {
			return value
		}
	}
	return "a node of another tree"
}

// The nodes by value, after a nil.
func treegameBuild(pointer reflect.Type, links []int) []reflect.Value {
	nodes := []reflect.Value{reflect.Zero(pointer)}
	for len(nodes) <= len(links)/3 {
		nodes = append(nodes, reflect.New(pointer.Elem()))
	}
	for place, node := range nodes[1:] {
		fields := map[string]reflect.Value{
			"val":    reflect.ValueOf(place + 1),
			"left":   nodes[links[3*place]],
			"right":  nodes[links[3*place+1]],
			"parent": nodes[links[3*place+2]],
		}
		for index := 0; index < pointer.Elem().NumField(); index++ {
			name, field := pointer.Elem().Field(index).Name, node.Elem().Field(index)
			if value, ok := fields[strings.ToLower(name)]; ok && value.CanConvert(field.Type()) {
				// By its address, since a field in lower case cannot be set otherwise.
				field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
				field.Set(value.Convert(field.Type()))
				delete(fields, strings.ToLower(name))
			}
		}
		delete(fields, "parent")
		if len(fields) > 0 {
			panic(fmt.Sprint("error: looked for Val, Left and Right, and found ", pointer.Elem()))
		}
	}
	return nodes
}

func treegameReportPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	fmt.Printf("\npanic: %v\n", cause)
	callers := make([]uintptr, treegameShownFrames)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "main.") && !strings.HasSuffix(frame.File, "/harness.go") {
			fmt.Printf("\tat %s (%s:%d)\n", frame.Function, frame.File, frame.Line)
		}
	}
	os.Exit(1)
}
