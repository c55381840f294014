:- module(bt_trace_outline, []).
:- reexport(shape, [tree_shape/2 as tree_outline, shape_name/2 as outline_name,
                    shape_size/2 as outline_size, shape_node/3 as outline_node,
                    shape_nodes/2 as outline_nodes, shape_children/3 as outline_children,
                    node_table/3]).
