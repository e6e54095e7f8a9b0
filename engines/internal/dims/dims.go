// Package dims does the arithmetic on tensors' shapes that the engines' networks share.
// Elements lie in row-major order.
package dims

import "fmt"

// Product is the number of elements in a shape.
func Product(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// Strides gives the number of elements from one index to the next, for each dimension.
func Strides(shape []int) []int {
	list := make([]int, len(shape))
	for i := range list {
		list[i] = Product(shape[i+1:])
	}
	return list
}

// Offsets lists, for each position of a shape in order, the sum of its indices times the steps.
func Offsets(shape, steps []int) []int32 {
	list := []int32{0}
	for dimension, size := range shape {
		longer := make([]int32, 0, len(list)*size)
		for _, base := range list {
			for i := range size {
				longer = append(longer, base+int32(i*steps[dimension]))
			}
		}
		list = longer
	}
	return list
}

// Axis turns an axis that may count from the end into an index.
func Axis(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, fmt.Errorf("axis %d is outside %d dimensions", axis, rank)
	}
	return (axis + rank) % rank, nil
}
