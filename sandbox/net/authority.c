#include "sandbox/net/authority.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

/* Wide enough for a job whose clock has been shifted. */
#define DAYS_BEFORE (10 * 365)
#define DAYS_AFTER (30 * 365)
#define MAX_CACHED 256
#define SERIAL_BITS 127
#define ROOT_NAME "Network Services Root CA G2"

struct authority {
    EVP_PKEY *key, *server_key;
    X509 *root;
    char *pem;
    struct strmap issued;
};

struct extension {
    int id;
    const char *value;
};

/* Strict validators insist on the key identifiers and usages. */
static const struct extension root_extensions[] = {
    { NID_basic_constraints, "critical,CA:TRUE" },
    { NID_key_usage, "critical,keyCertSign,cRLSign" },
    { NID_subject_key_identifier, "hash" },
    { 0 },
};
static const struct extension server_extensions[] = {
    { NID_basic_constraints, "critical,CA:FALSE" },
    { NID_key_usage, "critical,digitalSignature" },
    { NID_ext_key_usage, "serverAuth" },
    { NID_subject_key_identifier, "hash" },
    { NID_authority_key_identifier, "keyid:always" },
    { 0 },
};

static bool add_extensions(X509 *certificate, X509 *issuer, const struct extension *extensions)
{
    X509V3_CTX context;
    bool added = true;

    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    for (; added && extensions->id; extensions++) {
        X509_EXTENSION *made =
            X509V3_EXT_nconf_nid(NULL, &context, extensions->id, extensions->value);
        added = made && X509_add_ext(certificate, made, -1);
        X509_EXTENSION_free(made);
    }
    return added;
}

static bool set_serial(X509 *certificate)
{
    BIGNUM *serial = BN_new();
    bool set = serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
               BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate));
    BN_free(serial);
    return set;
}

/* Every audit pays for the root, and X509_set_pubkey would spend 1 ms loading encoders for it. */
static bool set_root_key(X509 *root, EVP_PKEY *key)
{
    uint8_t *point = NULL;
    size_t len = EVP_PKEY_get1_encoded_public_key(key, &point);

    if (len > 0 &&
        X509_PUBKEY_set0_param(X509_get_X509_PUBKEY(root), OBJ_nid2obj(NID_X9_62_id_ecPublicKey),
                               V_ASN1_OBJECT, OBJ_nid2obj(NID_X9_62_prime256v1), point, (int)len))
        return true;
    OPENSSL_free(point);
    return false;
}

static bool describe(X509 *certificate, const char *common_name, X509 *issuer,
                     const struct extension *extensions)
{
    return X509_set_version(certificate, X509_VERSION_3) && set_serial(certificate) &&
           X509_time_adj_ex(X509_getm_notBefore(certificate), -DAYS_BEFORE, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), DAYS_AFTER, 0, NULL) &&
           X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                      MBSTRING_ASC, (const uint8_t *)common_name, -1, -1, 0) &&
           X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) &&
           add_extensions(certificate, issuer, extensions);
}

static char *pem_of(X509 *certificate)
{
    BIO *memory = BIO_new(BIO_s_mem());
    char *text = NULL, *at;

    if (memory && PEM_write_bio_X509(memory, certificate)) {
        long len = BIO_get_mem_data(memory, &at);
        text = xstrndup(at, (size_t)len);
    }
    BIO_free(memory);
    return text;
}

void authority_ignore_host_settings(void)
{
    (void)OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

int authority_create(struct authority **ret, struct error *err)
{
    struct authority *authority = xcalloc(1, sizeof *authority);

    authority->key = EVP_EC_gen("P-256");
    authority->root = X509_new();
    if (authority->key && authority->root && set_root_key(authority->root, authority->key) &&
        describe(authority->root, ROOT_NAME, authority->root, root_extensions) &&
        X509_sign(authority->root, authority->key, EVP_sha256()))
        authority->pem = pem_of(authority->root);
    if (!authority->pem) {
        authority_free(authority);
        return failure(err, EIO, "cannot make the job's certificate authority: %s",
                       ERR_error_string(ERR_get_error(), NULL));
    }
    *ret = authority;
    return 0;
}

const char *authority_pem(const struct authority *authority)
{
    return authority->pem;
}

EVP_PKEY *authority_server_key(struct authority *authority)
{
    if (!authority->server_key)
        authority->server_key = EVP_EC_gen("P-256");
    return authority->server_key;
}

/* Built as a structure: in OpenSSL's text form, a hostile name could add entries of its own. */
static bool add_name(GENERAL_NAMES *names, int type, struct slice value)
{
    GENERAL_NAME *name = GENERAL_NAME_new();
    ASN1_STRING *text =
        ASN1_STRING_type_new(type == GEN_DNS ? V_ASN1_IA5STRING : V_ASN1_OCTET_STRING);

    if (!name || !text || !ASN1_STRING_set(text, value.at, (int)value.len) ||
        !sk_GENERAL_NAME_push(names, name)) {
        GENERAL_NAME_free(name);
        ASN1_STRING_free(text);
        return false;
    }
    GENERAL_NAME_set0_value(name, type, text);
    return true;
}

static bool add_names(X509 *certificate, const char *name, const struct endpoint *address)
{
    GENERAL_NAMES *names = GENERAL_NAMES_new();
    bool added = names && (!name || add_name(names, GEN_DNS, slice_str(name))) &&
                 add_name(names, GEN_IPADD, endpoint_address(address)) &&
                 X509_add1_ext_i2d(certificate, NID_subject_alt_name, names, 0, 0) == 1;
    GENERAL_NAMES_free(names);
    return added;
}

X509 *authority_issue(struct authority *authority, const char *name, const struct endpoint *address)
{
    scoped_free char *key = xformat("%s %s", address->text, name ? name : "");
    X509 *certificate = strmap_get(&authority->issued, key);
    if (certificate)
        return X509_up_ref(certificate) ? certificate : NULL;

    const char *common_name =
        name && name[0] && strlen(name) <= ub_common_name ? name : address->text;
    certificate = X509_new();
    if (!certificate || !authority_server_key(authority) ||
        !X509_set_pubkey(certificate, authority->server_key) ||
        !describe(certificate, common_name, authority->root, server_extensions) ||
        !add_names(certificate, name, address) ||
        !X509_sign(certificate, authority->key, EVP_sha256())) {
        X509_free(certificate);
        return NULL;
    }
    if (authority->issued.count < MAX_CACHED && X509_up_ref(certificate))
        strmap_entry(&authority->issued, key)->value = certificate;
    return certificate;
}

static void certificate_free(void *certificate)
{
    X509_free(certificate);
}

void authority_free(struct authority *authority)
{
    if (!authority)
        return;
    strmap_free_values(&authority->issued, certificate_free);
    EVP_PKEY_free(authority->key);
    EVP_PKEY_free(authority->server_key);
    X509_free(authority->root);
    free(authority->pem);
    free(authority);
}
