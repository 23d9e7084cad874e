/*
 * Usage: time-kmeans facevw|vlfeat|faiss DIMENSIONS WORDS [ROUNDS] < points > centres
 *
 * Clusters byte vectors with facevw or a peer, which takes at most ROUNDS. Writes a line with the
 * seconds and the kernel that was used, then the centres as floats.
 */
#include <chrono>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include <faiss/Clustering.h>
#include <faiss/IndexFlat.h>

extern "C"
{
#include <vl/kmeans.h>

#include "base/cpu.h"
#include "vocabulary/kmeans.h"

	char *openblas_get_corename(void);
}

namespace
{

struct Job
{
	std::vector<uint8_t> bytes;
	std::vector<float> floats;
	int count;
	int dimensions;
	int words;
	int rounds;
};

struct Result
{
	std::string kernel;
	std::vector<float> centres;
};

Result
with_facevw(const Job &job)
{
	const char *kernels[] = {"plain C", "NEON", "NEON dot product", "AVX2", "AVX-512 VNNI"};
	FvwKmeans ours = {job.bytes.data(), job.count, job.dimensions, job.words, 1, 0, 1};
	std::vector<uint8_t> centres(job.words * job.dimensions);

	centres.resize(fvw_kmeans(&ours, centres.data()) * job.dimensions);
	return {kernels[fvw_instructions()], {centres.begin(), centres.end()}};
}

/* Its own defaults for the forest, and facevw's rule for stopping, which is earlier than its own.
 */
Result
with_vlfeat(const Job &job)
{
	VlKMeans *kmeans = vl_kmeans_new(VL_TYPE_FLOAT, VlDistanceL2);

	vl_kmeans_set_algorithm(kmeans, VlKMeansANN);
	vl_kmeans_set_initialization(kmeans, VlKMeansRandomSelection);
	vl_kmeans_set_max_num_iterations(kmeans, job.rounds);
	vl_kmeans_set_min_energy_variation(kmeans, 1e-3);
	vl_kmeans_cluster(kmeans, job.floats.data(), job.dimensions, job.count, job.words);

	const auto *centres = static_cast<const float *>(vl_kmeans_get_centers(kmeans));
	Result result = {std::to_string(vl_kmeans_get_num_trees(kmeans)) + " KD-trees",
		{centres, centres + job.words * job.dimensions}};

	vl_kmeans_delete(kmeans);
	return result;
}

Result
with_faiss(const Job &job)
{
	faiss::Clustering clustering(job.dimensions, job.words);
	faiss::IndexFlatL2 index(job.dimensions);

	clustering.niter = job.rounds;
	clustering.min_points_per_centroid = 1;
	clustering.train(job.count, job.floats.data(), index);
	return {std::string("OpenBLAS ") + openblas_get_corename(), clustering.centroids};
}

} // namespace

int
main(int argc, char **argv)
{
	std::string tool = argc > 1 ? argv[1] : "";

	if (tool == "facevw" ? argc != 4 : (tool != "vlfeat" && tool != "faiss") || argc != 5)
	{
		std::cerr << "usage: time-kmeans facevw|vlfeat|faiss DIMENSIONS WORDS [ROUNDS]\n";
		return 2;
	}

	Job job = {};

	job.bytes.assign(std::istreambuf_iterator<char>(std::cin), {});
	job.floats.assign(job.bytes.begin(), job.bytes.end());
	job.dimensions = std::stoi(argv[2]);
	job.words = std::stoi(argv[3]);
	job.rounds = argc == 5 ? std::stoi(argv[4]) : 0;
	job.count = job.bytes.size() / job.dimensions;

	auto start = std::chrono::steady_clock::now();
	Result result = (tool == "facevw"   ? with_facevw
					 : tool == "vlfeat" ? with_vlfeat
										: with_faiss)(job);
	std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

	std::cout << taken.count() << ' ' << result.kernel << '\n';
	std::cout.write(reinterpret_cast<const char *>(result.centres.data()),
		result.centres.size() * sizeof(float));
	return std::cout.flush() ? 0 : 1;
}
