// Graphs. One that is ready to run is a list of work, in an order that its edges allow.
#include <algorithm>
#include <set>

#include "api.h"

namespace emulator {
namespace {

using Runnable = std::vector<std::pair<const Node*, Work>>;

struct KernelNode {
  Dim3 block;
  void** extra;
  void* function;
  Dim3 grid;
  void** arguments;
  u32 shared;
};

struct FillNode {
  void* to;
  u32 value_size;
  u64 height, pitch;
  u32 value;
  u64 width;
};

struct HostNode {
  void (*function)(void*);
  void* data;
};

Runnable in_order(const Graph& graph) {
  Runnable order;
  std::set<const Node*> placed;
  const std::function<void(const Node*)> place = [&](const Node* node) {
    if (!placed.insert(node).second) return;
    for (const Node* earlier : node->after) place(earlier);
    order.emplace_back(node, node->work);
  };
  for (const auto& node : graph.nodes) place(node.get());
  return order;
}

Work all_of(const Runnable& runnable) {
  return [runnable] {
    for (const auto& step : runnable) step.second();
  };
}

Error prepare(Work& work, const KernelNode* node) {
  if (!node) return fail(InvalidValue);
  return prepare_launch(work, kernel_for(node->function), node->grid, node->block, node->arguments, node->shared,
                        node->extra);
}

Error add(Node** result, Graph* graph, Node** after, u64 count, const Work& work) {
  return graph ? give(result, graph->add(work, {after, after + count})) : fail(InvalidValue);
}

}  // namespace

API Error hipGraphCreate(Graph** result, unsigned) { return give(result, new Graph); }
API Error hipGraphDestroy(Graph* graph) { return delete graph, success; }
API Error hipGraphClone(Graph** result, Graph* graph) {
  if (!graph || hipGraphCreate(result, 0)) return fail(InvalidValue);
  std::map<const Node*, Node*> copies;
  for (const auto& node : graph->nodes) copies[node.get()] = (*result)->add(node->work, node->after);
  for (const auto& copy : (*result)->nodes)
    for (Node*& earlier : copy->after) earlier = copies[earlier];
  return success;
}
API Error hipGraphGetNodes(Graph* graph, Node** nodes, u64* count) {
  if (!graph || !count) return fail(InvalidValue);
  *count = nodes ? std::min(*count, graph->nodes.size()) : graph->nodes.size();
  for (u64 at = 0; nodes && at < *count; at++) nodes[at] = graph->nodes[at].get();
  return success;
}

API Error hipGraphAddEmptyNode(Node** result, Graph* graph, Node** after, u64 count) {
  return add(result, graph, after, count, [] {});
}
API Error hipGraphAddKernelNode(Node** result, Graph* graph, Node** after, u64 count, const KernelNode* node) {
  Work work;
  return prepare(work, node) ?: add(result, graph, after, count, work);
}
API Error hipGraphAddMemcpyNode(Node** result, Graph* graph, Node** after, u64 count, const Copy3D* copy) {
  Work work;
  return prepare_copy(work, copy) ?: add(result, graph, after, count, work);
}
API Error hipGraphAddMemcpyNode1D(Node** result, Graph* graph, Node** after, u64 count, void* to, const void* from,
                                  u64 size, int kind) {
  Work work;
  return prepare_copy(work, to, size, from, size, size, 1, kind) ?: add(result, graph, after, count, work);
}
API Error hipGraphAddMemsetNode(Node** result, Graph* graph, Node** after, u64 count, const FillNode* node) {
  Work work;
  return prepare_fill(work, node->to, node->pitch, node->value, node->value_size, node->width, node->height)
             ?: add(result, graph, after, count, work);
}
API Error hipGraphAddHostNode(Node** result, Graph* graph, Node** after, u64 count, const HostNode* node) {
  return add(result, graph, after, count, [call = *node] { call.function(call.data); });
}
API Error hipGraphAddChildGraphNode(Node** result, Graph* graph, Node** after, u64 count, Graph* child) {
  return add(result, graph, after, count, all_of(in_order(*child)));
}
API Error hipGraphAddDependencies(Graph*, Node** from, Node** to, u64 count) {
  while (count--) to[count]->after.push_back(from[count]);
  return success;
}
API Error hipGraphKernelNodeSetParams(Node* node, const KernelNode* launch) { return prepare(node->work, launch); }

API Error hipGraphInstantiate(Runnable** result, Graph* graph) {
  return graph ? give(result, new Runnable(in_order(*graph))) : fail(InvalidValue);
}
API Error hipGraphInstantiateWithFlags(Runnable** result, Graph* graph, u64) {
  return hipGraphInstantiate(result, graph);
}
API Error hipGraphExecDestroy(Runnable* runnable) { return delete runnable, success; }
API Error hipGraphUpload(Runnable*, Stream*) { return success; }
API Error hipGraphLaunch(Runnable* runnable, Stream* stream) {
  return runnable ? submit(stream, all_of(*runnable)) : fail(InvalidValue);
}
API Error hipGraphExecUpdate(Runnable* runnable, Graph* graph, Node**, int* outcome) {
  return *runnable = in_order(*graph), give(outcome, 0);
}
API Error hipGraphExecKernelNodeSetParams(Runnable* runnable, Node* node, const KernelNode* launch) {
  const auto step = std::find_if(runnable->begin(), runnable->end(), [&](auto& one) { return one.first == node; });
  return step == runnable->end() ? fail(InvalidValue) : prepare(step->second, launch);
}

PER_THREAD(hipGraphLaunch);

}  // namespace emulator
