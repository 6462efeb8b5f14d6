// SPDX-License-Identifier: MIT
/* The native methods of devsnowflake.Native and Library, which document them. */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "devsnowflake_Library.h"
#include "devsnowflake_Native.h"
#include "source.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/*
 * Threads that race with close() still read a source's pages, so it is freed only after
 * its owner has been collected. A java.lang.ref.Cleaner could do that, but its action would
 * keep the class loader alive, and with it any owner in a static field.
 */
struct owned_source {
	struct source source;
	jweak owner;
	struct owned_source *next;
};

static pthread_mutex_t sources_lock = PTHREAD_MUTEX_INITIALIZER;
static struct owned_source *sources;

static void free_orphans(JNIEnv *env)
{
	struct owned_source **link = &sources;

	pthread_mutex_lock(&sources_lock);
	while (*link) {
		struct owned_source *owned = *link;

		if (!(*env)->IsSameObject(env, owned->owner, NULL)) {
			link = &owned->next;
			continue;
		}
		*link = owned->next;
		(*env)->DeleteWeakGlobalRef(env, owned->owner);
		source_destroy(&owned->source);
		free(owned);
	}
	pthread_mutex_unlock(&sources_lock);
}

static struct source *source_of(jlong handle)
{
	return (struct source *)(uintptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static const char *reason_of(int err)
{
	switch (-err) {
	case ENOENT:
	case ENODEV:
	case ENOTTY:
		return "NO_DEVICE";
	case EACCES:
	case EPERM:
		return "NO_PERMISSION";
	case ENODATA:
		return "NO_GRANT";
	case EOVERFLOW:
		return "SPENT";
	case ETIME:
		return "CLOCK_AHEAD";
	case EPROTO:
		return "WRONG_LAYOUT";
	case EDOM:
		return "OUTSIDE_LAYOUT";
	default:
		return "OTHER";
	}
}

static jint fail(JNIEnv *env, jclass class, const struct source *source, int err)
{
	const char *why = source ? source_explain(source, err) : snowflake_strerror(err);
	const char *signature = "(Ljava/lang/String;Ljava/lang/String;)V";
	jmethodID method = (*env)->GetStaticMethodID(env, class, "fail", signature);
	jstring reason = method ? (*env)->NewStringUTF(env, reason_of(err)) : NULL;
	jstring text = reason ? (*env)->NewStringUTF(env, why) : NULL;

	if (text)
		(*env)->CallStaticVoidMethod(env, class, method, reason, text);
	return 0;
}

static jlong native_open(JNIEnv *env, jclass class, jobject owner, jstring stated)
{
	struct owned_source *owned = calloc(1, sizeof(*owned));
	char text[SNOWFLAKE_LAYOUT_TEXT_SIZE] = "";
	int err;

	if (!owned)
		return fail(env, class, NULL, -ENOMEM);

	free_orphans(env);
	/* It is ASCII, and as long as snowflake_layout_format() would make it. */
	(*env)->GetStringUTFRegion(env, stated, 0, (*env)->GetStringLength(env, stated), text);
	err = source_open_text(&owned->source, text);
	if (err) {
		fail(env, class, &owned->source, err);
		free(owned);
		return 0;
	}

	/* If this fails it throws, and the source is an orphan from the start. */
	owned->owner = (*env)->NewWeakGlobalRef(env, owner);
	pthread_mutex_lock(&sources_lock);
	owned->next = sources;
	sources = owned;
	pthread_mutex_unlock(&sources_lock);
	return (uintptr_t)&owned->source;
}

static jobject native_pages(JNIEnv *env, jclass class, jlong handle)
{
	return (*env)->NewDirectByteBuffer(env, source_of(handle)->page, source_of(handle)->size);
}

static jstring native_layout(JNIEnv *env, jclass class, jlong handle)
{
	char text[SNOWFLAKE_LAYOUT_TEXT_SIZE] = "";

	snowflake_layout_format(&source_of(handle)->device.layout, text, sizeof(text));
	return (*env)->NewStringUTF(env, text);
}

static jlong native_refill(JNIEnv *env, jclass class, jlong handle, jint unused, jint need,
			   jlong waited_ms)
{
	struct source *source = source_of(handle);
	uint64_t id;
	int err;

	source->run->left = unused;
	err = source_refill(source, need, &id);
	if (err == -EAGAIN && source_wait(source->device.fd, err))
		err = source_refill(source, need, &id);

	if (!err)
		return id;
	if (err == -EAGAIN)
		return devsnowflake_Native_TICK_FULL;
	if (err == -ENODATA && waited_ms < SNOWFLAKE_GRANT_WAIT_MS)
		return devsnowflake_Native_NO_GRANT;
	return fail(env, class, source, err);
}

static jint native_copies(JNIEnv *env, jclass class, jlong handle, jlong generation)
{
	int copies = source_copies(source_of(handle), generation);

	return copies < 0 ? fail(env, class, NULL, copies) : copies;
}

static void native_close(JNIEnv *env, jclass class, jlong handle)
{
	source_close(source_of(handle));
}

JNIEXPORT void JNICALL Java_devsnowflake_Library_bind(JNIEnv *env, jclass caller, jclass class)
{
	static const JNINativeMethod methods[] = {
		{ "open", "(Ljava/lang/Object;Ljava/lang/String;)J", native_open },
		{ "pages", "(J)Ljava/nio/ByteBuffer;", native_pages },
		{ "layout", "(J)Ljava/lang/String;", native_layout },
		{ "refill", "(JIIJ)J", native_refill },
		{ "copies", "(JJ)I", native_copies },
		{ "close", "(J)V", native_close },
	};

	(*env)->RegisterNatives(env, class, methods, ARRAY_SIZE(methods));
}

JNIEXPORT void JNICALL Java_devsnowflake_Library_share(JNIEnv *env, jclass caller, jbyteArray code)
{
	static const JNINativeMethod method = { "bind", "(Ljava/lang/Class;)V",
						Java_devsnowflake_Library_bind };
	jsize size = (*env)->GetArrayLength(env, code);
	jclass binder;
	jbyte *bytes;
	Dl_info self;

	/* This reference keeps the library in memory after its class loader has gone. */
	if (!dladdr(&sources, &self) || !dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE))
		return;

	bytes = (*env)->GetByteArrayElements(env, code, NULL);
	if (!bytes)
		return;
	binder = (*env)->DefineClass(env, NULL, NULL, bytes, size);
	(*env)->ReleaseByteArrayElements(env, code, bytes, JNI_ABORT);
	if (binder)
		(*env)->RegisterNatives(env, binder, &method, 1);
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *vm, void *reserved)
{
	JNIEnv *env;

	if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_2) == JNI_OK)
		free_orphans(env);
}
